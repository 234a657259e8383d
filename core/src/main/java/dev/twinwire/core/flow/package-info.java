/** Credit accounting: what an endpoint may send, and what it must be ready to hold. */
@NullMarked
package dev.twinwire.core.flow;

import org.jspecify.annotations.NullMarked;
