/**
 * Byte streams: small writes travel in frames, and large ones in pieces, by rendezvous.
 *
 * <p>A stream has its own flow control, so a reader that stands still holds up no message. Small
 * writes are copied into STREAM_DATA frames, against a window of 64 KiB. Up to eight pieces of
 * large writes may be under way.
 *
 * <p>The reader's worker grants each piece a pool buffer without waiting for a read, as long as its
 * budget has room. The buffer can then go to the application without a copy. A fixed ring for each
 * stream would pin memory for idle connections, and would cost a copy.
 */
@NullMarked
package dev.twinwire.core.stream;

import org.jspecify.annotations.NullMarked;
