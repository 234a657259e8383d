/** What this project's native backends share. Not an API. */
@NullMarked
package dev.twinwire.spi.internal;

import org.jspecify.annotations.NullMarked;
