/**
 * Programs that {@code scripts/check-wire} compiles against the release, and runs on it and on the
 * present code at once. They may use only released API, and no library but Twinwire.
 */
package dev.twinwire.release.wire;
