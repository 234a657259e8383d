/** A connection's identity and stage, below all that sends or receives on it. */
@NullMarked
package dev.twinwire.core.connection;

import org.jspecify.annotations.NullMarked;
