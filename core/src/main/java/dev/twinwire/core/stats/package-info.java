/** Counters, flight-recorder events and the log. */
@NullMarked
package dev.twinwire.core.stats;

import org.jspecify.annotations.NullMarked;
