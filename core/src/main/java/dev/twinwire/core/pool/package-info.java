/**
 * The pool of registered memory.
 *
 * <p>A <em>slab</em> is one mapping, registered for as long as it exists and cut into equal
 * <em>blocks</em>. A <em>size class</em> is a power of two from 64 bytes to 1 MiB; anything larger
 * is the only block of its own slab. A block is <em>owned</em> from allocation to free, and
 * <em>held</em> by each request that uses it; it is reused when it is neither.
 */
@NullMarked
package dev.twinwire.core.pool;

import org.jspecify.annotations.NullMarked;
