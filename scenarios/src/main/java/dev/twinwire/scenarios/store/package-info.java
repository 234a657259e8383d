/**
 * Generates and runs {@code remote-memory} scripts. Each client's calls are held against a plain
 * model of what the server stores, and so are the counters of both sides.
 *
 * <p>Every read, listing and recovery must give the state as of the last commit. A commit that was
 * cut off must be there whole or not at all, and a fenced client must change nothing. At the end,
 * the run recovers and destroys every space, and the server must then be empty.
 */
@NullMarked
package dev.twinwire.scenarios.store;

import org.jspecify.annotations.NullMarked;
