/**
 * Tagged messages, one-sided operations and calls over RDMA, TCP or a simulated NIC. Start at
 * {@link dev.twinwire.Twinwire}.
 *
 * <p>A {@link dev.twinwire.Worker} and all that it hands out belong to one thread, and report
 * through callbacks. The types whose names begin with {@code Shared} are their thread-safe
 * namesakes, with blocking calls and futures.
 *
 * <p>The library implements every interface here except the callbacks, and later releases add
 * methods to them. Misuse throws at the call and changes nothing; whatever the network or a peer
 * can cause arrives as a {@link dev.twinwire.Status}.
 */
@NullMarked
package dev.twinwire;

import org.jspecify.annotations.NullMarked;
