package dev.twinwire.testkit;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;
import org.junit.platform.commons.support.AnnotationSupport;

/** Turns a {@link ClusterTest} into one run for each seed, up to the first that fails. */
final class SeedSeries implements TestTemplateInvocationContextProvider {
  /** What the runs of one test know of each other. */
  static final class Tally {
    final AtomicBoolean failed = new AtomicBoolean();
    final AtomicBoolean metForeignThread = new AtomicBoolean();
    final AtomicLong runsWithoutFaults = new AtomicLong();
  }

  @Override
  public boolean supportsTestTemplate(ExtensionContext context) {
    return AnnotationSupport.isAnnotated(context.getTestMethod(), ClusterTest.class);
  }

  @Override
  public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(
      ExtensionContext context) {
    ClusterTest test =
        AnnotationSupport.findAnnotation(context.getTestMethod(), ClusterTest.class).orElseThrow();
    Options options = Options.of(test, context);
    Tally tally = new Tally();
    // JUnit runs each element before it asks for the next.
    return LongStream.range(0, options.seeds())
        .takeWhile(_ -> !tally.failed.get())
        .mapToObj(i -> new SeedRun(options, options.firstSeed() + i, tally));
  }
}
