/** Whole clusters under the fuzzer's checkers. */
@NullMarked
package dev.twinwire.properties.cluster;

import org.jspecify.annotations.NullMarked;
