package dev.twinwire.properties.run;

import dev.twinwire.scenarios.suite.CaseResult;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import net.jqwik.api.AfterFailureMode;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.GenerationMode;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.lifecycle.AroundPropertyHook;
import net.jqwik.api.lifecycle.AroundTryHook;
import net.jqwik.api.lifecycle.FalsifiedSample;
import net.jqwik.api.lifecycle.LifecycleContext;
import net.jqwik.api.lifecycle.ParameterResolutionContext;
import net.jqwik.api.lifecycle.PropagationMode;
import net.jqwik.api.lifecycle.PropertyAttributes;
import net.jqwik.api.lifecycle.PropertyExecutionResult;
import net.jqwik.api.lifecycle.PropertyExecutor;
import net.jqwik.api.lifecycle.PropertyLifecycleContext;
import net.jqwik.api.lifecycle.ResolveParameterHook;
import net.jqwik.api.lifecycle.TryExecutionResult;
import net.jqwik.api.lifecycle.TryExecutor;
import net.jqwik.api.lifecycle.TryLifecycleContext;

/**
 * Gives a property its {@link Run} as a parameter, and the run's seed and tries. A failure's
 * message ends with the shrunk sample.
 */
public final class OnAnyBackend implements AroundPropertyHook, AroundTryHook, ResolveParameterHook {
  /** For jqwik. */
  public OnAnyBackend() {}

  @Override
  public PropagationMode propagateTo() {
    return PropagationMode.ALL_DESCENDANTS;
  }

  @Override
  public Optional<ParameterSupplier> resolve(
      ParameterResolutionContext parameter, LifecycleContext context) {
    return parameter.typeUsage().isOfType(Run.class)
        ? Optional.of(_ -> Run.current())
        : Optional.empty();
  }

  @Override
  public PropertyExecutionResult aroundProperty(
      PropertyLifecycleContext context, PropertyExecutor property) throws Throwable {
    Run run = Run.current();
    PropertyAttributes attributes = context.attributes();
    attributes.setSeed(Long.toString(run.seed()));
    run.tries().ifPresent(attributes::setTries);
    attributes.setGeneration(GenerationMode.RANDOMIZED);
    attributes.setEdgeCases(EdgeCasesMode.NONE);
    attributes.setAfterFailure(AfterFailureMode.PREVIOUS_SEED);
    attributes.setShrinking(ShrinkingMode.FULL);

    PropertyExecutionResult result = property.execute();
    Optional<FalsifiedSample> sample =
        result.shrunkSample().<FalsifiedSample>map(shrunk -> shrunk).or(result::originalSample);
    if (sample.isEmpty()) {
      run.passed(result.countChecks());
      return result;
    }
    Throwable cause = sample.get().falsifyingError().orElseThrow();
    String message =
        "try %d: %s\nshrunk sample:\n%s"
            .formatted(
                result.countTries(),
                CaseResult.describe(cause),
                describe(sample.get().parameters()).indent(2).stripTrailing());
    return result.mapToFailed(new AssertionError(message, cause));
  }

  @Override
  public TryExecutionResult aroundTry(
      TryLifecycleContext context, TryExecutor attempt, List<Object> parameters) {
    if (!Run.current().mayShrink()) {
      return TryExecutionResult.invalid();
    }
    TryExecutionResult result = attempt.execute(parameters);
    if (result.isFalsified()) {
      Run.current().failed();
    }
    return result;
  }

  private static String describe(Object sample) {
    return sample instanceof Collection<?> parts
        ? parts.stream()
            .filter(part -> !(part instanceof Run))
            .map(OnAnyBackend::describe)
            .collect(Collectors.joining("\n"))
        : sample.toString();
  }
}
