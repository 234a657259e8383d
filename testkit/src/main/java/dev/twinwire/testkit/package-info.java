/**
 * Runs JUnit 5 tests of an application on a simulated cluster, over many seeds, or unchanged on a
 * real backend. Start at {@link dev.twinwire.testkit.ClusterTest}.
 */
@NullMarked
package dev.twinwire.testkit;

import org.jspecify.annotations.NullMarked;
