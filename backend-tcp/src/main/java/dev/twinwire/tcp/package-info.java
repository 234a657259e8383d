/**
 * A reliable-connected NIC in software, with one non-blocking socket for each queue pair.
 *
 * <p>From the bottom: the {@code Reactor} decides which socket to serve and keeps time; a {@code
 * Link} moves one socket's bytes; {@code FrameParser} and {@code Transmitter} turn them into frames
 * and back; a queue pair's {@code Requester} sees its own work through, and its {@code Responder}
 * carries out the peer's. They reach sockets only through {@link dev.twinwire.tcp.pipe}, which
 * {@code SocketMedium} implements, so the same NIC runs over other streams, shared memory among
 * them.
 *
 * <p>Two rules shape the rest. Whatever is read from a socket is consumed at once, so all
 * connections share one input buffer and no acknowledgement waits behind a message. And memory is
 * looked up by key each time it is touched, so closing a region takes effect between any two bytes.
 */
@NullMarked
package dev.twinwire.tcp;

import org.jspecify.annotations.NullMarked;
