/** The client's plumbing: a connection, the movement of bytes over it, and sets of ranges. */
@NullMarked
package dev.twinwire.memory.client;

import org.jspecify.annotations.NullMarked;
