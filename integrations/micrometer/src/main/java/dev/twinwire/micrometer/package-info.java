/** Binds a worker's or an endpoint's statistics to a Micrometer registry. */
@NullMarked
package dev.twinwire.micrometer;

import org.jspecify.annotations.NullMarked;
