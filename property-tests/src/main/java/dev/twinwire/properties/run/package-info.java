/** What every property shares: the run's backend, seed and tries, and the report of a failure. */
@NullMarked
package dev.twinwire.properties.run;

import org.jspecify.annotations.NullMarked;
