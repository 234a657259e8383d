/**
 * Tagged messages: sending, matching and receiving, eagerly or by rendezvous.
 *
 * <p><b>A short message, to a receive that is already posted:</b>
 *
 * <ol>
 *   <li>{@code BareEndpoint.send} checks the call at the {@code Door}, and {@code Sender} has
 *       {@code Memory} check the segment.
 *   <li>If nothing waits in the {@code Outbox}, {@code Packets} copies the bytes into a MESSAGE
 *       frame and {@code SendQueue} posts it inline. Only a {@code Sent} remains, for the callback.
 *   <li>At the receiver, the {@code Poller} hands the packet to the connection's {@code Arrivals}.
 *   <li>{@code Matching} finds the {@code Receive}, which copies the bytes into its {@code Payload}
 *       and ends. With no receive posted, an {@code Inbound} would keep them.
 *   <li>On each side, {@code Requests.deliver} runs the callback later in a turn of the {@code
 *       DutyCycle}.
 * </ol>
 *
 * <p><b>A longer eager message</b> is a BEGIN frame and DATA frames. Its packets go in one post,
 * which costs one doorbell or system call. Without byte credits it goes by rendezvous instead, so a
 * receive for a later tag can still match.
 *
 * <p><b>A long message, by rendezvous:</b>
 *
 * <ol>
 *   <li>{@code Sender} queues a {@code Send} in the {@code Outbox}. In its turn the send writes
 *       BEGIN, and leaves its lane.
 *   <li>The receiver's {@code Arrivals} opens an {@code Inbound}. {@code Matching} gives that to a
 *       {@code Receive}, now or later.
 *   <li>The receive's {@code Lease} finds a memory region (MR) in the pool or the cache. {@code
 *       Inbound} puts a GRANT with its address and rkey in the {@code ControlQueue}.
 *   <li>The grant queues the {@code Send} again. In each turn it maps its next bytes with its own
 *       {@code Lease}, and posts one RDMA write.
 *   <li>The {@code Send} writes SERVED, and ends when its last write has completed. SERVED makes
 *       the {@code Inbound} end the {@code Receive} and release the sender's credit.
 * </ol>
 *
 * <p>Having the sender write takes the same three trips as having the receiver read. A buffer that
 * spans several MRs takes several grants. A grant without a key asks for DATA frames. That needs no
 * further pinned memory and so cannot be refused, and each end decides for itself whether it
 * copies.
 */
@NullMarked
package dev.twinwire.core.message;

import org.jspecify.annotations.NullMarked;
