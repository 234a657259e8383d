/**
 * The allocator, the registration cache, the request map and tagged discard, each beside a
 * reference model. They drive two connected workers through the public API, so the device really
 * moves the bytes.
 */
@NullMarked
package dev.twinwire.properties.workers;

import org.jspecify.annotations.NullMarked;
