/**
 * Generated SPI programs, run on the simulator's {@code rxe} profile and on a device, and compared
 * after every step.
 */
@NullMarked
package dev.twinwire.properties.twin;

import org.jspecify.annotations.NullMarked;
