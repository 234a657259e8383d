/**
 * The wire protocol's bytes, little-endian and unaligned: the handshake in the connection's private
 * data, and packets of frames. It checks shapes; what is legal when is the engine's concern.
 */
@NullMarked
package dev.twinwire.core.wire;

import org.jspecify.annotations.NullMarked;
