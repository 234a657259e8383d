/**
 * The fuzzer: makes a script from each seed, runs it, and shrinks the ones that fail. It knows
 * nothing of what is right; that is for the checkers in {@link dev.twinwire.scenarios.exec}.
 */
@NullMarked
package dev.twinwire.scenarios.fuzz;

import org.jspecify.annotations.NullMarked;
