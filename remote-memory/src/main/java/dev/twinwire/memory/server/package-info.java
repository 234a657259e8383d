/**
 * The server, all on one thread.
 *
 * <p>An <em>extent</em> is a run of pages that belongs to one space; it is the unit of mapping and
 * of keys. A space's <em>heap</em> places blocks in its extents. A <em>session</em> is one
 * connection, and holds the keys and the <em>draft</em>: the transaction that is not yet applied.
 * Whatever is not part of a block or a draft is zero.
 */
@NullMarked
package dev.twinwire.memory.server;

import org.jspecify.annotations.NullMarked;
