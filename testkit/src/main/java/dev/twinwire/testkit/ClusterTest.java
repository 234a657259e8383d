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
 * {@code AfterEach} methods may take as a parameter. Each method runs on a new thread of the
 * cluster, so they share no thread-local state and no bare worker.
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
 *       none}. A list needs its run's {@code twinwire.seed}, and a test with {@link #faults}.
 *   <li>{@code twinwire.seeds}: how many seeds to run, in place of {@link #seeds}.
 *   <li>{@code twinwire.backend}: {@code sim}, the default, or a real one such as {@code tcp} or
 *       {@code verbs}, on which all nodes are in this process and a test runs once by default. The
 *       backend must be among the test's dependencies. A hang there shows as the time-out.
 *   <li>{@code twinwire.address}: the local address on a real backend.
 *   <li>{@code twinwire.patience}: for how many milliseconds of real time a simulated thread may
 *       wait outside the library; 2000 by default. Raise it under a debugger.
 *   <li>{@code twinwire.failOnForeignThreads}: {@code true} sets that attribute for all tests.
 *   <li>{@code twinwire.reports}: the folder for the timelines of failed runs; by default {@code
 *       target/twinwire}, or {@code build/twinwire} under Gradle.
 * </ul>
 *
 * <p><b>Failures.</b> A task given to an executor's {@code execute} also fails the run if it
 * throws. What a handler or a future's dependent action throws goes where it does in production, so
 * assert in the test or in a program. Two virtual minutes of nothing but keepalives count as a
 * hang, if no deadline is ahead. A periodic task or a retry loop always has a deadline ahead, so a
 * hang beside one shows as the {@linkplain #timeoutSeconds time-out}. Shared workers that are still
 * open at the end are closed, and are not leaks.
 *
 * <p><b>Shrinking.</b> If a failure replays, the kit removes and moves faults for as long as the
 * same assertion fails. That search takes at most {@link #timeoutSeconds}, and may miss a shorter
 * list. Each rerun calls the {@code BeforeEach} and {@code AfterEach} methods. Other extensions get
 * no callbacks, and the fields that they injected are shared between reruns. A run that ran out of
 * real time is not repeated.
 *
 * <p><b>The timeline</b> shows the last 20,000 entries of the shrunk run. It has the requests of
 * shared workers, but not those of bare workers. {@link Cluster#note} and {@link Node#note} add
 * lines to it.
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
   *
   * <p>A run has four phases:
   *
   * <ol>
   *   <li>Set-up has no faults. It lasts until the test method's first call, send or one-sided
   *       operation, or a bare worker's first packet. A node's first boot is never disturbed.
   *   <li>Faults strike for 3 to 60 virtual seconds or some hundreds of calls, whichever is less.
   *       They become rarer as the run goes on. Each lasts between 20 microseconds and 25 s, and
   *       they can overlap.
   *   <li>Settling waits until the last fault has ended and every node has booted. It then lasts
   *       for {@code peerTimeout} plus 6 s, so that dead connections are noticed and reconnecting
   *       endpoints are back.
   *   <li>The calm lasts to the end.
   * </ol>
   *
   * <p>A fault, or the settling, ends early once 500 requests have succeeded during it. That keeps
   * a busy client from making the test slow. All faults end when the test method and its programs
   * have ended. The kit logs a warning if no fault struck in any run.
   */
  Fault[] faults() default {};

  /**
   * Returns whether a run fails when a thread that the simulator does not own calls the library.
   * Otherwise that is logged as a warning.
   *
   * <p>Such a thread runs in real time, so the seed no longer decides the run. The warning has the
   * thread's stack, and comes once for each test. A thread that only completes a plain future may
   * go unnoticed.
   */
  boolean failOnForeignThreads() default false;
}
