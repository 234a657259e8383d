/**
 * Drills: seeded programs for what a script cannot say. Most are races, in which simulated threads
 * lose their turn in the midst of the library's code.
 */
@NullMarked
package dev.twinwire.scenarios.drill;

import org.jspecify.annotations.NullMarked;
