/**
 * The protocol: every exchange is one call, a {@link dev.twinwire.memory.wire.Request} answered by
 * a {@link dev.twinwire.memory.wire.Reply}. Block data is never in a frame; it moves by one-sided
 * operations on the locations that replies name.
 *
 * <p>A frame is a version byte, a kind byte, and its record's components in order. Numbers are
 * little-endian; a name is a length byte and UTF-8; lists and byte strings have a 32-bit count.
 */
@NullMarked
package dev.twinwire.memory.wire;

import org.jspecify.annotations.NullMarked;
