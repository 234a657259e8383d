/**
 * The transport interface over TCP sockets. It is found as the backend named {@code tcp}.
 *
 * <p>The backend is a reliable-connected NIC in software. It has sends, reads, writes, atomics,
 * shared receive queues and memory windows, and it checks keys, rights and bounds itself. It is
 * pure Java, starts no thread, pins no memory and needs no JVM flag. Its traffic is neither
 * encrypted nor authenticated.
 *
 * <h2>Addresses</h2>
 *
 * <ul>
 *   <li>Without an address, a device listens on loopback only. With {@code 0.0.0.0} or {@code ::},
 *       it listens on every interface. In both cases the routing table chooses the source address
 *       of its connections.
 *   <li>With one of the host's own addresses, a device listens on that address and connects from
 *       it.
 * </ul>
 *
 * <h2>Differences from a NIC</h2>
 *
 * <ul>
 *   <li>A device works only while it is posted to, polled or awaited. A one-sided operation waits
 *       until the target does one of these. So does every completion, because success means that
 *       the peer has placed the data.
 *   <li>A peer that stops polling looks dead. Java has no TCP user time-out, so the backend keeps
 *       the time itself: work fails as {@code RETRY_EXCEEDED} when the peer has sent nothing for
 *       the queue pair's {@code answerTimeout}. The library probes idle connections, so a pause of
 *       {@code peerTimeout} costs a process those too.
 *   <li>A slow link does not look dead, because a receiver sends acknowledgements during a long
 *       transfer.
 *   <li>At most 50 ms of a gap between two local polls count towards a time-out. So a device that
 *       is polled less often has longer time-outs.
 *   <li>A closed connection is noticed as soon as all that the peer sent has been delivered.
 *       Unanswered and later work then fails at once as {@code RETRY_EXCEEDED}.
 *   <li>Closing an arena under a transfer is safe: the work and its connection fail. The same
 *       happens if confined memory is used from another thread. While a socket call is using a
 *       shared arena's memory, closing that arena throws {@link IllegalStateException}.
 *   <li>A read that fails halfway may leave zeros in its buffer.
 *   <li>The JVM carries out atomics, so they are atomic across devices and with the target's own
 *       {@code VarHandle} operations. This does not hold in a worker that also has {@code verbs},
 *       because there the NIC carries them out.
 *   <li>Regions have made-up addresses and random keys, so peers learn no real address. A worker
 *       that also has {@code verbs} uses the NIC's addresses and keys instead.
 *   <li>A peer that stops in the middle of a message holds one shared receive until its connection
 *       ends. The library keeps at least one for each endpoint, as far as the pin limit allows.
 *   <li>{@code Device.await} rounds its time-out up to a whole millisecond.
 * </ul>
 *
 * <h2>Limits</h2>
 *
 * <ul>
 *   <li>A region or a request has at most 1 GiB. A request has at most 16 scatter entries, or 256
 *       bytes of inline data.
 *   <li>Private data has at most 196 bytes, and is never padded.
 *   <li>A queue is at most 16,384 deep, and a shared receive queue 65,536.
 *   <li>A connection has at most 64 reads and atomics on the wire. Further ones wait in the send
 *       queue.
 *   <li>A device has at most 65,536 connections. Each takes one file descriptor ({@code ulimit
 *       -n}).
 *   <li>A device has 512 KiB of socket buffers outside the kernel. While peers stall, these grow to
 *       at most 4.25 MiB plus 512 bytes for each connection.
 *   <li>The answer to a connect, and the confirmation of an accept, may each take 30 s. After that
 *       the device reports {@code Unreachable}.
 *   <li>A closed connection waits up to 5 s for the peer to close too, unless the device closes
 *       first.
 * </ul>
 *
 * <h2>Polling and allocation</h2>
 *
 * <p>After 16 KiB or more of a transfer, a device polls for up to 200 microseconds before it
 * sleeps. {@code Settings.spinTime} does not govern this.
 *
 * <p>Posting and polling allocate nothing, with one exception: the JDK's selector may box a file
 * descriptor above 127 when it reports one. This affects a device that sleeps or has more than four
 * busy connections. To avoid it, run with {@code -XX:AutoBoxCacheMax=N}, where N is above the
 * highest descriptor.
 */
module dev.twinwire.tcp {
  requires transitive dev.twinwire.spi;

  exports dev.twinwire.tcp to
      dev.twinwire.scenarios,
      dev.twinwire.shm;
  exports dev.twinwire.tcp.pipe to
      dev.twinwire.scenarios,
      dev.twinwire.shm;

  provides dev.twinwire.spi.BackendProvider with
      dev.twinwire.tcp.TcpProvider;
}
