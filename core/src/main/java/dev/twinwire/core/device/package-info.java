/** The device's queues, their sizes, and the buffers and work that connections share. */
@NullMarked
package dev.twinwire.core.device;

import org.jspecify.annotations.NullMarked;
