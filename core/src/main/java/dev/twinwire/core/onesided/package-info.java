/** Exposed memory, its descriptors, and the reads, writes and atomics on a peer's. */
@NullMarked
package dev.twinwire.core.onesided;

import org.jspecify.annotations.NullMarked;
