/**
 * Properties that run unchanged on every backend. {@code PropertySuite} lists and runs them. Not an
 * API.
 */
@NullMarked
package dev.twinwire.properties;

import org.jspecify.annotations.NullMarked;
