/**
 * Drills: seeded programs for what a script cannot say. Most are races, in which simulated threads
 * lose their turn in the midst of the library's code.
 *
 * <p>A race runs on a second copy of the library. There a thread can lose its turn before any use
 * of an atomic, a concurrent collection or a mutable field. The seed picks the places and the
 * delays, so even a lost wake-up in a window of two instructions replays. A drill has no steps to
 * shrink, and its saved script holds only the seed.
 */
@NullMarked
package dev.twinwire.scenarios.drill;

import org.jspecify.annotations.NullMarked;
