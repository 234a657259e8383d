/**
 * Faults for any backend, real ones included: {@link dev.twinwire.sim.faults.FaultyBackend} stands
 * between the library and a device, and misbehaves only in ways that the SPI allows.
 */
@NullMarked
package dev.twinwire.sim.faults;

import org.jspecify.annotations.NullMarked;
