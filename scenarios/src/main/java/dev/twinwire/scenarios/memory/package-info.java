/** The scenarios of recoverable remote memory. */
@NullMarked
package dev.twinwire.scenarios.memory;

import org.jspecify.annotations.NullMarked;
