/** Calls and their replies, each of which travels as a message on a channel of its own. */
@NullMarked
package dev.twinwire.core.call;

import org.jspecify.annotations.NullMarked;
