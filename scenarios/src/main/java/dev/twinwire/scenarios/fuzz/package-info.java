/**
 * The fuzzer: makes a script from each seed, runs it, and shrinks the ones that fail. It knows
 * nothing of what is right; that is for the checkers in {@link dev.twinwire.scenarios.exec}.
 *
 * <p>To keep a failure as a test, copy its script to {@code
 * scenarios/src/test/resources/regressions}.
 *
 * <p>No run covers these:
 *
 * <ul>
 *   <li>a missing {@code volatile}, because threads run one at a time;
 *   <li>spinning before a sleep, and the choice of the {@code auto} backend;
 *   <li>a full heap, and {@code System.exit} in a callback;
 *   <li>how evenly lanes share a worker that is at {@code maxRequests};
 *   <li>the TCP backend's choice of local ports, which that module's own tests cover.
 * </ul>
 *
 * <p>On a real backend, all nodes share one process and one device. Only long mixes run there, with
 * the faults that a wrapper around the device can inject. Single DMA accesses, lost wake-ups, time
 * bounds and fairness are checked only on the simulator. On a device, a stray write shows later as
 * a changed byte.
 *
 * <p>The {@code Fuzzer} benchmark measures the steps of long mixes on one warm core: {@code java
 * -jar benchmarks/target/twinwire-benchmarks.jar Fuzzer}.
 */
@NullMarked
package dev.twinwire.scenarios.fuzz;

import org.jspecify.annotations.NullMarked;
