/** Tagged messages: sending, matching and receiving, eagerly or by rendezvous. */
@NullMarked
package dev.twinwire.core.message;

import org.jspecify.annotations.NullMarked;
