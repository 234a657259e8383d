/** The request map: ids that carry a generation, so that a stale one finds nothing. */
@NullMarked
package dev.twinwire.core.request;

import org.jspecify.annotations.NullMarked;
