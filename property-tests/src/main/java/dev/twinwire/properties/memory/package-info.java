/** Remote memory beside a map, through crashes of its client. */
@NullMarked
package dev.twinwire.properties.memory;

import org.jspecify.annotations.NullMarked;
