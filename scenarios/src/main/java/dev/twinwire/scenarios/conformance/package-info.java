/**
 * One set of SPI-level cases for every backend, which keeps the simulator honest and judges new
 * backends and NICs.
 *
 * <p>A case is a static method marked {@code @Rule} in one of the {@code *Cases} classes. It fails
 * on anything that the verbs rules forbid. Where they leave a choice it returns what it saw, and
 * {@code Deviations} says what each known device must show.
 */
@NullMarked
package dev.twinwire.scenarios.conformance;

import org.jspecify.annotations.NullMarked;
