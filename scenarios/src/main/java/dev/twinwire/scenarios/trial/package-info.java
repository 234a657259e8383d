/**
 * Seeded trials of the TCP backend below the library, for what no script can provoke: requests that
 * {@code core} never makes, transfers of megabytes, and peers that are slow, foreign or broken.
 *
 * <p>{@link dev.twinwire.scenarios.trial.Trials} lists them. Each has a {@code Bench} of its own,
 * with devices ({@code Nic}) and with peers that speak the wire format by hand ({@code Puppet}).
 */
@NullMarked
package dev.twinwire.scenarios.trial;

import org.jspecify.annotations.NullMarked;
