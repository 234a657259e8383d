/**
 * The TCP backend's own code over sockets in memory, in a simulation's time.
 *
 * <p>A {@link dev.twinwire.scenarios.pipe.PipeNetwork} joins {@code Station}s, one for each host. A
 * connection is two {@code MemoryPipe}s with a {@code ByteStream} in each direction, whose {@code
 * Cutter}s decide how many bytes each read and write moves.
 *
 * <p>The seed also decides the size of each socket's buffer, from 1 byte to 6 MiB, and how long
 * bytes travel. A script's faults have these effects:
 *
 * <ul>
 *   <li>{@code kill} stops each stream at any byte, with a FIN or a reset.
 *   <li>{@code power-off} stops each stream silently. After a restart, the host answers with
 *       resets.
 *   <li>{@code partition} and {@code stall} hold bytes back until the fault ends.
 *   <li>{@code lose-connection-event} breaks the node's next connection early, often in its
 *       handshake.
 *   <li>{@code reject-connection} makes the node's kernel refuse the next connection.
 * </ul>
 */
@NullMarked
package dev.twinwire.scenarios.pipe;

import org.jspecify.annotations.NullMarked;
