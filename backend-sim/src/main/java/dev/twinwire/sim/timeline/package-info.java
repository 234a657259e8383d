/** Draws a run's trace as one HTML page that needs no other file. */
@NullMarked
package dev.twinwire.sim.timeline;

import org.jspecify.annotations.NullMarked;
