/**
 * Pipes in shared memory, for the software NIC of {@code dev.twinwire.tcp}.
 *
 * <p>Two processes meet on a Unix socket in the abstract namespace, whose name {@code Names} makes
 * from an IP address and port. The client passes a sealed memory file over it, which holds a {@code
 * Ring} for each direction. From then on the socket is only the doorbell for a side that has
 * stopped polling, and the notice that the peer has gone. Nothing has a name in any file system.
 */
@NullMarked
package dev.twinwire.shm;

import org.jspecify.annotations.NullMarked;
