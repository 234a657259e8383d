/**
 * The two ends of {@code twinwire perf}, on the public API alone. The client sends its plan as the
 * connection's token and then orders rounds. Warm-up and measurement are rounds alike, so the code
 * that is timed is the code that was compiled.
 */
@NullMarked
package dev.twinwire.cli.perf;

import org.jspecify.annotations.NullMarked;
