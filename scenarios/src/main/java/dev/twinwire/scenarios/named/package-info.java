/**
 * The named scenarios, listed by {@link dev.twinwire.scenarios.named.Catalog}. Each is written
 * once, against the public API, and never asks which backend it runs on.
 *
 * <p>To add a scenario, write it in this package and list it in the catalog. Its body gets a {@code
 * Cluster} and adds nodes to it. The body must wait only through that cluster, because one thread
 * makes progress on every worker. The harness provides:
 *
 * <ul>
 *   <li>{@code Cluster}: waits ({@code until}, {@code runFor}), counts and time-outs that suit the
 *       backend, and peers that can be killed.
 *   <li>{@code Node}, {@code Side} and {@code Link}: a worker with its faults, one end of a
 *       connection, and both ends.
 *   <li>{@code Op}: a request, which is checked to end exactly once.
 *   <li>{@code Payload} and {@code Check}: content that shows a misplaced byte, and assertions.
 *   <li>{@code Need}: a condition without which the scenario is skipped.
 * </ul>
 *
 * <p>A wrapper around the backend injects refused posts and registrations, queue pair errors, pin
 * limits, device removal and silent host death. Those faults therefore work on real devices too.
 */
@NullMarked
package dev.twinwire.scenarios.named;

import org.jspecify.annotations.NullMarked;
