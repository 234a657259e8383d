/**
 * The least device that a worker can run on, so that a benchmark sees the library's cost alone. A
 * post copies the bytes and queues both completions at once. It connects only to itself, and checks
 * no key, right or bound: it is no substitute for the simulator.
 */
@NullMarked
package dev.twinwire.benchmarks.loop;

import org.jspecify.annotations.NullMarked;
