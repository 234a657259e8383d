/**
 * The {@code shm} backend: shared memory between processes on one Linux host. Run with {@code
 * --enable-native-access=dev.twinwire.shm}, or {@code ALL-UNNAMED} on the class path.
 *
 * <p>This is the software NIC of {@code dev.twinwire.tcp} over rings in shared memory, so that
 * module's limits and differences from a NIC apply here too. A message costs no system call while
 * both ends poll. The backend needs x86-64 or AArch64, and is tested only on x86-64. It needs
 * neither root nor ptrace.
 *
 * <h2>Who can connect</h2>
 *
 * <ul>
 *   <li>An address means what it means to TCP. The default is loopback, and a listener on the
 *       wildcard answers for all of the host's addresses. A connect fails at once if the address is
 *       another host's, or has no {@code shm} listener.
 *   <li>A listener also binds its TCP port, so that no other program can take it. A {@code tcp}
 *       listener of the same process can share the port, if it listens first.
 *   <li>Both processes must have the same effective user id. Root is no exception.
 *   <li>Containers need a common network namespace, as in a Kubernetes pod or with Docker's {@code
 *       --network container:NAME}. They need not share {@code /tmp}, {@code /dev/shm}, process ids
 *       or IPC.
 * </ul>
 *
 * <p>A client's port is a random number, which both ends report. It is not a TCP port.
 *
 * <h2>Failures</h2>
 *
 * <ul>
 *   <li>If a peer is killed, its connections end at once.
 *   <li>If the kernel refuses memory or a file descriptor, the connect fails as {@code
 *       UNREACHABLE}. The message gives the cause and the limit to raise.
 *   <li>A peer can reach only the rings and the <em>board</em>, a bitmap of the connections that
 *       have input. Registered memory is never shared: all data is copied in and out.
 *   <li>A peer cannot truncate the memory. Its size is sealed, and a listener refuses unsealed
 *       memory.
 *   <li>If a peer writes garbage into a ring, that connection fails. Rings are checked like bytes
 *       from a socket, and payloads have no checksum.
 *   <li>If a peer clears other connections' bits on the board, their messages are delayed by up to
 *       10 ms for every 128 connections.
 * </ul>
 *
 * <h2>Limits</h2>
 *
 * <ul>
 *   <li>The rings are anonymous files ({@code memfd_create}). They count towards the memory limit
 *       of the process's cgroup, and need no room in {@code /dev/shm}.
 *   <li>A connection takes 20 KiB. Each side that has sent 1 KiB or more at once adds a bulk area
 *       of 256 KiB.
 *   <li>A worker writes to at most 256 bulk areas, which is 64 MiB. Its further connections send in
 *       pieces of 120 bytes, which is slower, until an area falls idle.
 *   <li>In each process, a connection takes one file descriptor ({@code ulimit -n}) and two
 *       mappings ({@code vm.max_map_count}).
 *   <li>A worker polls the rings of up to eight connections, and learns of the others from its
 *       board. After it has slept, it may take 20 microseconds to notice a connection's first
 *       message.
 * </ul>
 */
module dev.twinwire.shm {
  requires dev.twinwire.spi;
  requires dev.twinwire.tcp;

  provides dev.twinwire.spi.BackendProvider with
      dev.twinwire.shm.ShmProvider;
}
