/**
 * The TCP backend's own code over sockets in memory, in a simulation's time.
 *
 * <p>A {@link dev.twinwire.scenarios.pipe.PipeNetwork} joins {@code Station}s, one for each host. A
 * connection is two {@code MemoryPipe}s with a {@code ByteStream} in each direction, whose {@code
 * Cutter}s decide how many bytes each read and write moves.
 */
@NullMarked
package dev.twinwire.scenarios.pipe;

import org.jspecify.annotations.NullMarked;
