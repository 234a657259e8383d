/**
 * A simulated RDMA fabric in which one seed decides everything. Start at {@link
 * dev.twinwire.sim.Simulation}.
 *
 * <p>Every type but the builder is thread-safe, but a run repeats only if it is driven by the
 * threads that {@code Simulation} names. The simulation owns its nodes, their threads and their
 * memory, and closing it ends them all. Misuse throws the usual unchecked exceptions; a run that
 * cannot go on throws {@link dev.twinwire.sim.SimulationException}.
 *
 * <p>The library implements every interface here except {@link dev.twinwire.sim.DmaObserver}. Later
 * releases add methods to them, and constants to the enums.
 */
@NullMarked
package dev.twinwire.sim;

import org.jspecify.annotations.NullMarked;
