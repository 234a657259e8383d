/**
 * Generates and runs {@code shared} scripts, which drive shared workers from simulated threads.
 *
 * <p>The checks see only the public API. {@link dev.twinwire.scenarios.shared.Model} records what
 * the script has done. Each ending is held against that, and whenever the cluster is <i>at
 * rest</i>, with nothing in flight, so is each request that has not ended.
 *
 * <p>Deadlines, cancels and wake-ups must not be early. They must not be later than {@code
 * Stage.SLACK} either, unless a fault or a slow callback holds them up. {@code LimitException} must
 * come exactly at the limit.
 */
@NullMarked
package dev.twinwire.scenarios.shared;

import org.jspecify.annotations.NullMarked;
