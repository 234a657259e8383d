package dev.twinwire.micrometer;

import dev.twinwire.Endpoint;
import dev.twinwire.EndpointStatistics;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedWorker;
import dev.twinwire.Statistics;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tag;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/**
 * The meters of one worker, named {@code twinwire.*}, or of one endpoint, named {@code
 * twinwire.endpoint.*}. They are read when the registry asks, on its thread, and never wait for the
 * worker. They stay, and keep their subject reachable, until {@link #close}. Thread-safe.
 */
public final class TwinwireMetrics implements MeterBinder, AutoCloseable {
  /** Each has its counter from the start, so that its first failure shows as an increase. */
  private static final List<Status> FAILURES =
      List.of(
          Status.TRUNCATED,
          Status.CANCELLED,
          Status.TIMED_OUT,
          Status.WITHDRAWN,
          Status.CLOSED,
          Status.PEER_CLOSED,
          Status.PEER_FAILED,
          Status.REFUSED,
          Status.UNREACHABLE,
          Status.REMOTE_ERROR,
          Status.MEMORY_LOST,
          Status.OVER_LIMIT,
          Status.DEVICE_FAILED);

  private record Bound(MeterRegistry registry, Meter meter) {}

  private final String prefix;
  private final Tags tags;
  private final Supplier<Map<String, Long>> numbers;
  private final Supplier<Map<Status, Long>> failures;
  private final List<Bound> bound = new ArrayList<>();

  private TwinwireMetrics(
      String prefix,
      Tags tags,
      Supplier<Map<String, Long>> numbers,
      Supplier<Map<Status, Long>> failures) {
    this.prefix = prefix;
    this.tags = tags;
    this.numbers = numbers;
    this.failures = failures;
  }

  /** Returns a worker's meters. The name is their tag {@code worker}. */
  public static TwinwireMetrics of(SharedWorker worker, String name, Tag... tags) {
    return ofWorker(worker::statistics, name, tags);
  }

  /** Returns a worker's meters. The name is their tag {@code worker}. */
  public static TwinwireMetrics of(Worker worker, String name, Tag... tags) {
    return ofWorker(worker::statistics, name, tags);
  }

  /** Returns an endpoint's meters. The name is their tag {@code endpoint}. */
  public static TwinwireMetrics of(SharedEndpoint endpoint, String name, Tag... tags) {
    return ofEndpoint(endpoint::statistics, name, tags);
  }

  /** Returns an endpoint's meters. The name is their tag {@code endpoint}. */
  public static TwinwireMetrics of(Endpoint endpoint, String name, Tag... tags) {
    return ofEndpoint(endpoint::statistics, name, tags);
  }

  private static TwinwireMetrics ofWorker(Supplier<Statistics> source, String name, Tag[] tags) {
    return new TwinwireMetrics(
        "twinwire.",
        Tags.of(tags).and("worker", name),
        () -> source.get().toMap(),
        () -> source.get().failuresByStatus());
  }

  private static TwinwireMetrics ofEndpoint(
      Supplier<EndpointStatistics> source, String name, Tag[] tags) {
    return new TwinwireMetrics(
        "twinwire.endpoint.",
        Tags.of(tags).and("endpoint", name),
        () -> source.get().toMap(),
        () -> source.get().failuresByStatus());
  }

  /**
   * Registers the meters. Doing so again in the same registry changes nothing.
   *
   * @throws IllegalArgumentException if the registry has meters of another with this name and these
   *     tags, which it would go on reporting in place of these
   */
  @Override
  public synchronized void bindTo(MeterRegistry registry) {
    if (bound.stream().anyMatch(each -> each.registry.equals(registry))) {
      return;
    }
    if (registry.find(prefix + Metric.ALL.getFirst().name()).tags(tags).meter() != null) {
      throw new IllegalArgumentException(
          "the registry has the meters of "
              + tags
              + " already; close those, or choose another name");
    }
    Map<String, Long> present = numbers.get();
    for (Metric metric : Metric.ALL) {
      if (present.containsKey(metric.statistic())) {
        bound.add(new Bound(registry, register(metric, registry)));
      }
    }
    for (Status status : FAILURES) {
      Meter meter =
          FunctionCounter.builder(
                  prefix + "failures", this, _ -> failures.get().getOrDefault(status, 0L))
              .description("Requests that ended other than as done")
              .tags(tags.and("status", status.name()))
              .register(registry);
      bound.add(new Bound(registry, meter));
    }
  }

  private Meter register(Metric metric, MeterRegistry registry) {
    // A registry holds the object weakly and the function strongly, so the function holds this.
    ToDoubleFunction<TwinwireMetrics> value =
        _ -> numbers.get().getOrDefault(metric.statistic(), 0L);
    String name = prefix + metric.name();
    String unit = metric.isInBytes() ? BaseUnits.BYTES : null;
    return metric.grows()
        ? FunctionCounter.builder(name, this, value)
            .description(metric.description())
            .baseUnit(unit)
            .tags(tags)
            .register(registry)
        : Gauge.builder(name, this, value)
            .description(metric.description())
            .baseUnit(unit)
            .tags(tags)
            .register(registry);
  }

  /** Removes the meters from every registry. The worker or endpoint stays open. May be repeated. */
  @Override
  public synchronized void close() {
    bound.forEach(each -> each.registry.remove(each.meter));
    bound.clear();
  }
}
