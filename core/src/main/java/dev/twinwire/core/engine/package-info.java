/**
 * The worker and its endpoints as users call them, the duty cycle, and the wiring of the layers
 * below.
 *
 * <p>Two rules keep the layers free of re-entrancy. Users' code runs only from {@code
 * Requests.deliver}, when nothing else is on the stack. And a connection is torn down only from
 * {@code Sessions.reap}: whoever meets a failure just starts the drain.
 */
@NullMarked
package dev.twinwire.core.engine;

import org.jspecify.annotations.NullMarked;
