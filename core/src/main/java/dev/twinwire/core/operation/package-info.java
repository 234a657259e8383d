/** A request from the check of the user's call to its callback, whatever its protocol. */
@NullMarked
package dev.twinwire.core.operation;

import org.jspecify.annotations.NullMarked;
