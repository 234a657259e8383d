package dev.twinwire.testkit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a test once for each seed, on a new {@link Cluster}, which it and its {@code BeforeEach} and
 * {@code AfterEach} methods may take as a parameter. They run on threads of the cluster.
 *
 * <p>A run fails if the test or a program throws, hangs or waits outside the library, if anything
 * is leaked, or if a device touches freed memory. The first failure ends the series, and its
 * message gives the seed. On the simulator the test is then run again, on new instances of its
 * class, to see whether the failure replays and which of its {@link #faults} it needs. These system
 * properties, or JUnit configuration parameters, apply:
 *
 * <ul>
 *   <li>{@code twinwire.seed}: run this seed alone.
 *   <li>{@code twinwire.faults}: inject just these, as a failure's message gives them, or {@code
 *       none}.
 *   <li>{@code twinwire.seeds}: how many seeds to run, in place of {@link #seeds}.
 *   <li>{@code twinwire.backend}: {@code sim}, the default, or a real one such as {@code tcp} or
 *       {@code verbs}, on which all nodes are in this process and a test runs once by default.
 *   <li>{@code twinwire.address}: the local address on a real backend.
 *   <li>{@code twinwire.patience}: for how many milliseconds of real time a simulated thread may
 *       wait outside the library; 2000 by default. Raise it under a debugger.
 *   <li>{@code twinwire.failOnForeignThreads}: {@code true} sets that attribute for all tests.
 *   <li>{@code twinwire.reports}: the folder for the timelines of failed runs.
 * </ul>
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@TestTemplate
@ExtendWith(SeedSeries.class)
@SuppressWarnings("exports") // Only JUnit needs the extension, and the package is open to it.
public @interface ClusterTest {
  /** Returns how many seeds to run on the simulator, counting from 0. */
  int seeds() default 100;

  /**
   * Returns the simulated devices that the seeds take in turn, by the names of {@code
   * Profile.named}, such as {@code tiny}, {@code mlx5} or {@code mlx5-64k}.
   */
  String[] profiles() default {"strict", "rxe"};

  /** Returns how much real time one run may take; the patience counts instead if it is longer. */
  int timeoutSeconds() default 60;

  /**
   * Returns the kinds of fault to inject, usually {@link Fault#ALL}. Each seed chooses its own mix,
   * and places it at the run's events, from the test method's first call or message until {@link
   * Cluster#awaitCalm the calm}. A real backend gets none.
   */
  Fault[] faults() default {};

  /**
   * Returns whether a run fails when a thread that the simulator does not own calls the library.
   * Otherwise that is logged as a warning.
   */
  boolean failOnForeignThreads() default false;
}
