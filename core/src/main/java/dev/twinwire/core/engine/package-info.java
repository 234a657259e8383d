/**
 * The worker and its endpoints, built from the pool, the cache, the request map and the matcher.
 *
 * <p>Two rules keep it free of re-entrancy. Users' code runs only from {@code Requests.deliver},
 * when nothing else is on the stack. And a connection is torn down only from {@code
 * Connections.reap}: whoever meets a failure just starts the drain.
 */
@NullMarked
package dev.twinwire.core.engine;

import org.jspecify.annotations.NullMarked;
