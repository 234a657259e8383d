/**
 * The named scenarios, listed by {@link dev.twinwire.scenarios.named.Catalog}. Each is written
 * once, against the public API, and never asks which backend it runs on.
 */
@NullMarked
package dev.twinwire.scenarios.named;

import org.jspecify.annotations.NullMarked;
