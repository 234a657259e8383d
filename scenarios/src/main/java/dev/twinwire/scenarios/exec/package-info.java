/**
 * Runs a script on a cluster of bare workers, all on one thread, and judges what they do.
 *
 * <p>The cluster, its nodes and its fabric are the harness's. {@code Model}, {@code ScriptNode},
 * {@code ScriptLink}, {@code Request} and {@code Block} add what the script has asked for and what
 * has been seen to happen. The {@code *Steps} classes carry out steps, the {@code Scheduler} moves
 * the cluster, and each {@code *Checker} holds the library to one family of its promises. A checker
 * allows all that the API's documentation allows, and no more.
 */
@NullMarked
package dev.twinwire.scenarios.exec;

import org.jspecify.annotations.NullMarked;
