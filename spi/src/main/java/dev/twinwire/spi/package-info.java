/**
 * What a NIC and its host offer, in the shape of reliable-connected verbs.
 *
 * <p>A {@link dev.twinwire.spi.Device} and all that is made from it belong to one thread at a time;
 * only {@link dev.twinwire.spi.Device#wake} may be called from another. Posting and polling
 * allocate nothing. Every {@code close} may be repeated; any other use of a closed object throws
 * {@link java.lang.IllegalStateException}. A call that throws changes nothing.
 *
 * <p>Later releases add only default methods, builder options, enum constants and event types, so a
 * backend keeps working, and a caller keeps a default branch in its switches. A new {@link
 * dev.twinwire.spi.Opcode} is posted only to a device that has a new capability for it.
 */
@NullMarked
package dev.twinwire.spi;

import org.jspecify.annotations.NullMarked;
