/** JMH benchmarks of the library's parts, and the bare-socket floor for the TCP backend. */
@NullMarked
package dev.twinwire.benchmarks;

import org.jspecify.annotations.NullMarked;
