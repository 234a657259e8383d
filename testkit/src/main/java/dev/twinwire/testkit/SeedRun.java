package dev.twinwire.testkit;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.function.Executable;
import org.opentest4j.TestAbortedException;

/** One run of a test: gives it a cluster, runs its methods there, and names the seed on failure. */
final class SeedRun
    implements TestTemplateInvocationContext,
        BeforeEachCallback,
        ParameterResolver,
        InvocationInterceptor,
        AfterEachCallback {
  private final Options options;
  private final long seed;
  private final SeedSeries.Tally tally;

  /** The run under way: JUnit's own, and after a failure each rerun in turn. */
  private @Nullable Trial trial;

  private @Nullable RunFailure report;

  SeedRun(Options options, long seed, SeedSeries.Tally tally) {
    this.options = options;
    this.seed = seed;
    this.tally = tally;
  }

  @Override
  public String getDisplayName(int invocationIndex) {
    String device =
        options.isSimulated() ? "sim/" + options.profile(seed).name() : options.backend();
    return "seed " + seed + " on " + device;
  }

  @Override
  public List<Extension> getAdditionalExtensions() {
    return List.of(this);
  }

  @Override
  public void beforeEach(ExtensionContext context) {
    trial = new Trial(options, seed, options.script());
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return trial != null && parameter.getParameter().getType() == Cluster.class;
  }

  @Override
  public Cluster resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return trial().cluster;
  }

  @Override
  public void interceptBeforeEachMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context) {
    explaining(context, () -> trial().step(invocation::proceed));
  }

  @Override
  public void interceptTestTemplateMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context) {
    explaining(context, () -> trial().test(invocation::proceed));
  }

  @Override
  public void interceptAfterEachMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    if (trial == null || trial.isOver()) {
      invocation.proceed();
    } else {
      explaining(context, () -> trial().step(invocation::proceed));
    }
  }

  @Override
  public void afterEach(ExtensionContext context) {
    Trial first = trial;
    try {
      if (first != null && !first.isOver()) {
        explaining(context, first::finish);
        warnOfDoubts(context, first);
      }
    } finally {
      if (first != null && report != null && options.isSimulated()) {
        new Inquest(context, first, script -> rerun(context, script)).hold(report);
      }
      trial = null;
      if (context
          .getExecutionException()
          .filter(e -> !(e instanceof TestAbortedException))
          .isPresent()) {
        tally.failed.set(true);
      }
    }
  }

  private Trial trial() {
    return Objects.requireNonNull(trial);
  }

  private Trial rerun(ExtensionContext context, List<Strike> script) {
    Trial again = new Trial(options, seed, script);
    trial = again;
    new Rerunner(context).run(again);
    return again;
  }

  /** Says why a pass may prove less than it seems to. */
  private void warnOfDoubts(ExtensionContext context, Trial passed) {
    Throwable where = passed.foreignThread();
    if (where != null && !tally.metForeignThread.getAndSet(true)) {
      warn(context, getDisplayName(0) + ": " + Inquest.describeForeign(where));
    }
    List<Strike> script = options.script();
    if (!options.faults().isEmpty() && script != null && passed.strikes().size() < script.size()) {
      warn(
          context,
          "only %d of the %d faults in twinwire.faults struck. Run without it, over many seeds."
              .formatted(passed.strikes().size(), script.size()));
    }
    if (!options.faults().isEmpty()
        && script == null
        && passed.strikes().isEmpty()
        && tally.runsWithoutFaults.incrementAndGet() == options.seeds()) {
      warn(
          context,
          "no fault struck in any run. Faults begin with the test's first call or message, and"
              + " only a node with a boot can be killed.");
    }
  }

  private static void warn(ExtensionContext context, String text) {
    String warning = selector(context) + ": " + text;
    System.getLogger("dev.twinwire.testkit").log(System.Logger.Level.WARNING, warning);
    context.publishReportEntry("twinwire.warning", warning);
  }

  private void explaining(ExtensionContext context, Executable step) {
    try {
      step.execute();
    } catch (TestAbortedException skipped) {
      throw skipped;
    } catch (Throwable failure) {
      tally.failed.set(true);
      String flags =
          "-Dtwinwire.seed="
              + seed
              + (options.isSimulated() ? "" : " -Dtwinwire.backend=" + options.backend());
      report = new RunFailure(getDisplayName(0), flags, selector(context), failure);
      throw report;
    }
  }

  private static String selector(ExtensionContext context) {
    String className = context.getRequiredTestClass().getName();
    return className.substring(className.lastIndexOf('.') + 1)
        + "#"
        + context.getRequiredTestMethod().getName();
  }
}
