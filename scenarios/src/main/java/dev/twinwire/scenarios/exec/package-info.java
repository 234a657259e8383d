/**
 * Runs a script on a cluster of bare workers, all on one thread, and judges what they do.
 *
 * <p>{@code Cluster}, {@code Node}, {@code Link}, {@code Request} and {@code Block} are the model:
 * what the script has asked for and what has been seen to happen. The {@code *Steps} classes carry
 * out steps, the {@code Scheduler} moves the cluster, and each {@code *Checker} holds the library
 * to one family of its promises. A checker allows all that the API's documentation allows, and no
 * more.
 */
@NullMarked
package dev.twinwire.scenarios.exec;

import org.jspecify.annotations.NullMarked;
