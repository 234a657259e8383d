/** A seeded storm of byte streams and listeners on bare workers, and the model that judges it. */
@NullMarked
package dev.twinwire.scenarios.stream;

import org.jspecify.annotations.NullMarked;
