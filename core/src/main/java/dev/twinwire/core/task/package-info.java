/** The executors that a context offers to applications, on the host's threads and clock. */
@NullMarked
package dev.twinwire.core.task;

import org.jspecify.annotations.NullMarked;
