/**
 * The {@code twinwire} command. A subcommand is a {@code Callable<Integer>} listed in {@link
 * dev.twinwire.cli.Twinwire}, which writes only through its {@code Output} so that tests can run it
 * in process.
 */
@NullMarked
package dev.twinwire.cli;

import org.jspecify.annotations.NullMarked;
