/**
 * Spark's shuffle over Twinwire. Spark writes its shuffle files and decides what to fetch when;
 * this package moves the bytes.
 *
 * <p>A task's {@code BlockReader} gives Spark's fetch iterator a {@code TaskClient}, which runs a
 * {@code Fetch} for each request. That asks the peer's {@code BlockServer} where the blocks lie,
 * and reads them a {@code Chunk} at a time. A process has one {@code Transport} for all of this.
 */
@NullMarked
package dev.twinwire.spark;

import org.jspecify.annotations.NullMarked;
