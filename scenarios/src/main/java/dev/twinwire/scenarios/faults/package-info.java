/**
 * Faults for any backend, real ones included: {@link dev.twinwire.scenarios.faults.FaultyBackend}
 * stands between the library and a device, and misbehaves only in ways that the SPI allows.
 */
@NullMarked
package dev.twinwire.scenarios.faults;

import org.jspecify.annotations.NullMarked;
