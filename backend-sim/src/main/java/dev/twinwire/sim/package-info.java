/**
 * A simulated RDMA fabric in which one seed decides everything. Start at {@link
 * dev.twinwire.sim.Simulation}.
 *
 * <p>Inside there are four layers, each of which uses the monitor of one {@code World}: time
 * ({@code World}, {@code Agenda}, {@code Task}), threads ({@code Scheduler}, {@code Watchdog}),
 * memory ({@code AddressSpace}, {@code Pages}, {@code SimRegion}) and the NIC ({@code Requester},
 * {@code Lane}, {@code Responder}, {@code Connector}).
 */
@NullMarked
package dev.twinwire.sim;

import org.jspecify.annotations.NullMarked;
