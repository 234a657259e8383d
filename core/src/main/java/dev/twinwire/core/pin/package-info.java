/** Registering memory with the device, within the process's pin budget. */
@NullMarked
package dev.twinwire.core.pin;

import org.jspecify.annotations.NullMarked;
