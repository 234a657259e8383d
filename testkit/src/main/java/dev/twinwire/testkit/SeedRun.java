package dev.twinwire.testkit;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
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
  private final AtomicBoolean seriesFailed;
  private @Nullable Cluster cluster;
  private boolean abandoned;

  SeedRun(Options options, long seed, AtomicBoolean seriesFailed) {
    this.options = options;
    this.seed = seed;
    this.seriesFailed = seriesFailed;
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
    Stage stage = options.isSimulated() ? new SimStage(options, seed) : new RealStage(options);
    cluster = new Cluster(stage, options, seed);
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return cluster != null && parameter.getParameter().getType() == Cluster.class;
  }

  @Override
  public Cluster resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return Objects.requireNonNull(cluster);
  }

  @Override
  public void interceptBeforeEachMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context) {
    drive(context, invocation::proceed);
  }

  @Override
  public void interceptTestTemplateMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context) {
    drive(
        context,
        () -> {
          invocation.proceed();
          Objects.requireNonNull(cluster).awaitPrograms();
        });
  }

  @Override
  public void interceptAfterEachMethod(
      Invocation<Void> invocation,
      ReflectiveInvocationContext<Method> method,
      ExtensionContext context)
      throws Throwable {
    if (cluster == null || abandoned) {
      invocation.proceed();
    } else {
      drive(context, invocation::proceed);
    }
  }

  @Override
  public void afterEach(ExtensionContext context) {
    try {
      Cluster used = cluster;
      if (used != null && !abandoned) {
        drive(context, used::audit);
        explaining(context, used.stage::close);
      }
    } finally {
      cluster = null;
      if (context
          .getExecutionException()
          .filter(e -> !(e instanceof TestAbortedException))
          .isPresent()) {
        seriesFailed.set(true);
      }
    }
  }

  private void drive(ExtensionContext context, Executable step) {
    explaining(context, () -> Objects.requireNonNull(cluster).director.drive(step));
  }

  private void explaining(ExtensionContext context, Executable step) {
    try {
      step.execute();
    } catch (TestAbortedException skipped) {
      abandon(skipped);
      throw skipped;
    } catch (Throwable failure) {
      seriesFailed.set(true);
      abandon(failure);
      throw new AssertionError(explain(context, failure), failure);
    }
  }

  private void abandon(Throwable reason) {
    abandoned = true;
    try {
      Objects.requireNonNull(cluster).abandon();
    } catch (RuntimeException | AssertionError further) {
      reason.addSuppressed(further);
    }
  }

  private String explain(ExtensionContext context, Throwable failure) {
    String className = context.getRequiredTestClass().getName();
    return "%s failed: %s%nRun it again with -Dtwinwire.seed=%s%s (Maven: -Dtest='%s#%s')"
        .formatted(
            getDisplayName(0),
            failure.getClass() == AssertionError.class ? failure.getMessage() : failure,
            seed,
            options.isSimulated() ? "" : " -Dtwinwire.backend=" + options.backend(),
            className.substring(className.lastIndexOf('.') + 1),
            context.getRequiredTestMethod().getName());
  }
}
