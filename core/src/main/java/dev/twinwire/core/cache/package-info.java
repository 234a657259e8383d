/**
 * The cache of registrations of users' memory.
 *
 * <p>An address means nothing without its scope, since a closed arena's addresses are reused at
 * once. So each scope is a <em>space</em> of its own, and memory whose frees are invisible shares
 * the one <em>raw</em> space. Within a space, entries with the same rights never overlap.
 */
@NullMarked
package dev.twinwire.core.cache;

import org.jspecify.annotations.NullMarked;
