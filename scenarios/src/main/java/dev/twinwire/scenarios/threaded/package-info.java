/**
 * What the runners of {@code shared} and {@code remote-memory} scripts have in common: a simulation
 * with threads. Those run one at a time, so the runners' state needs no locks.
 */
@NullMarked
package dev.twinwire.scenarios.threaded;

import org.jspecify.annotations.NullMarked;
