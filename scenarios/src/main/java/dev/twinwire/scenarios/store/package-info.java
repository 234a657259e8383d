/**
 * Generates and runs {@code remote-memory} scripts. Each client's calls are held against a plain
 * model of what the server stores, and so are the counters of both sides.
 */
@NullMarked
package dev.twinwire.scenarios.store;

import org.jspecify.annotations.NullMarked;
