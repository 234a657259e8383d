/** Offers the simulator as the backend {@code sim}. */
@NullMarked
package dev.twinwire.sim.provider;

import org.jspecify.annotations.NullMarked;
