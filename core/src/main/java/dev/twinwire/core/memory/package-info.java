/** A request's memory: checked, held, and either mapped for the device or copied. */
@NullMarked
package dev.twinwire.core.memory;

import org.jspecify.annotations.NullMarked;
