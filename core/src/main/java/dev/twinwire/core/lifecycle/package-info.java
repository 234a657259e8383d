/** A connection's life: handshake, keepalive, close and drain. */
@NullMarked
package dev.twinwire.core.lifecycle;

import org.jspecify.annotations.NullMarked;
