/** Single-threaded collections, and ways to wait, that allocate nothing once they have grown. */
@NullMarked
package dev.twinwire.core.util;

import org.jspecify.annotations.NullMarked;
