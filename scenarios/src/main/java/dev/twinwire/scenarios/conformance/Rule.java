package dev.twinwire.scenarios.conformance;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Marks a static method as a case, named after the method in lower case with hyphens. It takes a
 * {@link Rig}, or two connected {@link End}s. It returns nothing, or its outcome if it has a row in
 * {@link Deviations}.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
@interface Rule {
  /** Returns the behaviour that the case demands. */
  String value();
}
