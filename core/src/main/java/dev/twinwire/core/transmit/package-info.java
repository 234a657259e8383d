/** One connection's way out: whose turn it is, the open packet, and the outstanding work. */
@NullMarked
package dev.twinwire.core.transmit;

import org.jspecify.annotations.NullMarked;
