/**
 * The {@code verbs} backend: RoCE and InfiniBand devices through libibverbs and librdmacm. Run with
 * {@code --enable-native-access=dev.twinwire.verbs}, or {@code ALL-UNNAMED} on the class path.
 *
 * <h2>Addresses</h2>
 *
 * <p>A device is opened by an IPv4 or IPv6 address of its port's network interface, which on
 * InfiniBand is the IPoIB interface. Both ends of a connection must use the same IP version. No
 * RDMA device has the loopback address.
 *
 * <p>Without an address, the backend takes the first routable address of the first active port, and
 * prefers IPv4. A device that only accelerates Azure's Ethernet comes last. With the wildcard
 * address, the backend takes the same port and listens on all of its routable addresses. If several
 * ports are usable, {@code twinwire doctor} says which one is taken.
 *
 * <h2>Retries</h2>
 *
 * <p>The library passes {@code Settings.peerTimeout} as the {@code answerTimeout} of each queue
 * pair (QP). The backend divides that time into at most 7 tries, and one lost packet costs one try.
 * Work for a silent peer fails when the tries run out:
 *
 * <pre>
 * answerTimeout   tries        work fails after
 * 300 ms          4 x 67 ms    0.27 s
 * 2 s             7 x 268 ms   1.9 s
 * 4 s to 10 s     7 x 537 ms   3.8 s
 * 15 s            7 x 1.1 s    7.5 s
 * 30 s            7 x 2.1 s    15 s
 * 43 s or more    7 x 4.3 s    30 s
 * </pre>
 *
 * <p>These times are nominal. The InfiniBand specification lets hardware stretch a try up to
 * fourfold, and a NIC may have a minimum of its own. Such a NIC notices a dead peer later, and can
 * fail the conformance cases that time a silent peer.
 *
 * <p>A send that is posted straight after an accept costs one try if the connecting side has not
 * yet polled its events.
 *
 * <h2>Paused peers</h2>
 *
 * <p>A peer whose JVM is paused keeps its connections, however long the pause and however many
 * peers send to it. When its receive buffers run out, its NIC answers "receiver not ready" (RNR),
 * and the senders wait. Deadlines, {@code cancelGrace} and {@code closeTimeout} still run. So does
 * the time limit for a peer that stalls in the middle of a call.
 *
 * <h2>What the host decides</h2>
 *
 * <ul>
 *   <li>If {@code Settings.trafficClass} is 0, the traffic class is {@code default_roce_tos} in
 *       {@code /sys/kernel/config/rdma_cm/DEVICE/ports/PORT}.
 *   <li>The connection manager takes the RoCE version from {@code default_roce_mode} in the same
 *       folder, and the MTU from the network interface.
 *   <li>{@code ulimit -l} covers memory regions (MRs) and queues together. {@code CAP_IPC_LOCK}
 *       lifts that limit, except in a user namespace.
 * </ul>
 *
 * <h2>Limits</h2>
 *
 * <ul>
 *   <li>Every completion queue uses completion vector 0, so all workers of a device share one
 *       interrupt.
 *   <li>MRs are registered without PCIe relaxed ordering.
 *   <li>The mlx5, hns and qedr drivers reuse the rkeys of freed MRs. So the backend gives each
 *       exposure and each {@code isolation} key a random address, which keeps a revoked descriptor
 *       from reaching a later MR. This needs rdma-core 25 or later.
 *   <li>Code that uses the SPI directly must keep a receive's memory mapped until its completion is
 *       polled or its QP is closed. Some drivers copy a small message with the CPU during the poll.
 *   <li>On soft-RoCE, {@code rdma link del} fails the open devices at once. The command itself
 *       returns only when the process ends, because librdmacm keeps a context of its own open.
 * </ul>
 */
module dev.twinwire.verbs {
  requires dev.twinwire.spi;

  provides dev.twinwire.spi.BackendProvider with
      dev.twinwire.verbs.VerbsProvider;
}
