/** What the fuzzer may see of a worker's insides. Not part of the public API. */
@NullMarked
package dev.twinwire.core.inspect;

import org.jspecify.annotations.NullMarked;
