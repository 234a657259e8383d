/** Exposed memory, its descriptors, and the reads, writes and atomics that use them. */
@NullMarked
package dev.twinwire.core.onesided;

import org.jspecify.annotations.NullMarked;
