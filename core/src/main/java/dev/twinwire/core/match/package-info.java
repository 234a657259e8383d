/** Tag matching: which receive takes which message. It knows nothing of bytes or connections. */
@NullMarked
package dev.twinwire.core.match;

import org.jspecify.annotations.NullMarked;
