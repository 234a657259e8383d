/**
 * Generated SPI programs, run on the simulator's {@code rxe} profile and on a device, and compared
 * after every step.
 *
 * <p>The conformance cases check what somebody thought of, and these programs cover the rest. They
 * use every kind of memory and set of rights, memory windows, every opcode, wrong and stale keys,
 * ranges out of bounds, shared receive queues, and queue pairs in the error state. After each step,
 * both sides must agree on the results of calls, completions, events and all memory. The programs
 * never fill a queue; conformance cases cover that.
 *
 * <p>{@code Allowance} lists the differences that the rules of verbs allow, and the report counts
 * each. Any other difference is a fault in the simulator or in a backend. Fix it, and add a
 * conformance case.
 */
@NullMarked
package dev.twinwire.properties.twin;

import org.jspecify.annotations.NullMarked;
