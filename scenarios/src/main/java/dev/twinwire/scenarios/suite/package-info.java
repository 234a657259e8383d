/** The results of a suite of named cases, and their reports as text, JSON and JUnit XML. */
@NullMarked
package dev.twinwire.scenarios.suite;

import org.jspecify.annotations.NullMarked;
