/**
 * Generates and runs {@code shared} scripts, which drive shared workers from simulated threads.
 *
 * <p>The checks see only the public API. {@link dev.twinwire.scenarios.shared.Model} records what
 * the script has done. Each ending is held against that, and whenever the cluster is <i>at
 * rest</i>, with nothing in flight, so is each request that has not ended.
 */
@NullMarked
package dev.twinwire.scenarios.shared;

import org.jspecify.annotations.NullMarked;
