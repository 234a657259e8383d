/** Descriptors of exposed memory, and the checks of an access against one. */
@NullMarked
package dev.twinwire.core.onesided;

import org.jspecify.annotations.NullMarked;
