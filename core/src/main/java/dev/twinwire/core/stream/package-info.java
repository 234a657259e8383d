/** Byte streams: small writes travel in frames, and large ones in pieces, by rendezvous. */
@NullMarked
package dev.twinwire.core.stream;

import org.jspecify.annotations.NullMarked;
