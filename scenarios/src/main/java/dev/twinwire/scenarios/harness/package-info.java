/**
 * Runs a {@link dev.twinwire.scenarios.harness.Scenario} on any backend. A scenario gets a {@link
 * dev.twinwire.scenarios.harness.Cluster}, whose one thread drives the bare workers of all its
 * nodes, and which ends with the leak audit. Only this package knows which backend that is. Scripts
 * run on the same clusters, nodes and fabrics.
 */
@NullMarked
package dev.twinwire.scenarios.harness;

import org.jspecify.annotations.NullMarked;
