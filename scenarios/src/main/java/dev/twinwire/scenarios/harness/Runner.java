package dev.twinwire.scenarios.harness;

import dev.twinwire.scenarios.suite.CaseResult;
import dev.twinwire.scenarios.suite.Skip;
import dev.twinwire.scenarios.suite.SuiteResult;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.TransportException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs scenarios at a venue, one after another. */
public final class Runner {
  /** NICs and loopback sockets take a few microseconds, and an emulated machine hundreds. */
  private static final Duration SLOW_ROUND_TRIP = Duration.ofNanos(150_000);

  private static final Duration TIME_TO_WARM_UP = Duration.ofSeconds(3);
  private static final int MAX_REPORTED_WARNINGS = 5;

  /** How much of the scenarios' work a run does. */
  public enum Extent {
    /** The smaller counts, however fast the backend is. */
    BRIEF,
    /** Counts that suit the backend's speed. */
    USUAL,
    /** Also the scenarios that take gigabytes. */
    EVERYTHING
  }

  /**
   * What the user asked for.
   *
   * @param iterations the count for scenarios that repeat something, or 0 to leave it to them
   * @param extent how much to run
   * @param remote where another host listens, or null if all run here
   */
  public record Options(int iterations, Extent extent, @Nullable InetSocketAddress remote) {
    /** A run on this host, with the usual counts. */
    public static final Options DEFAULT = new Options(0, Extent.USUAL, null);

    boolean reducesCounts(boolean slow) {
      return extent == Extent.BRIEF || slow;
    }
  }

  private final Venue venue;
  private final Options options;
  private final Survey survey;
  private final boolean slow;
  private final List<String> digests = new ArrayList<>();

  /**
   * Opens the device once, to see what it can do and how fast it is.
   *
   * @throws TransportException {@code UNAVAILABLE} if there is no such device
   */
  public Runner(Venue venue, Options options) {
    this.venue = venue;
    this.options = options;
    this.survey = survey(venue, options);
    this.slow = !venue.isSimulated() && isSlow(venue);
  }

  /** Returns a cluster that is not part of a run, for a server. The caller closes it. */
  public static Cluster standAlone(Venue venue) {
    return new Cluster(venue.newFabric());
  }

  private static Survey survey(Venue venue, Options options) {
    try (Fabric fabric = venue.newFabric()) {
      Backend backend = fabric.newHost("survey");
      try (Device device = backend.open(fabric.address())) {
        return new Survey(
            device.name(),
            device.limits(),
            device.traits(),
            backend.host().pinLimitBytes(),
            venue.isSimulated(),
            options.extent() == Extent.EVERYTHING);
      }
    }
  }

  /** Takes the best of many round trips, which neither cold code nor a busy host can spoil. */
  private static boolean isSlow(Venue venue) {
    try (Cluster cluster = standAlone(venue)) {
      cluster.captureWarnings();
      Link link = cluster.link();
      MemorySegment here = Payload.blank(Long.BYTES);
      MemorySegment there = Payload.blank(Long.BYTES);
      long first = cluster.nanoTime();
      for (int i = 0; cluster.nanoTime() - first < TIME_TO_WARM_UP.toNanos(); i++) {
        long start = cluster.nanoTime();
        link.transfer(here, there, i);
        link.reversed().transfer(there, here, i);
        if (cluster.nanoTime() - start < SLOW_ROUND_TRIP.toNanos()) {
          return false;
        }
      }
      return true;
    } catch (AssertionError _) {
      // The scenarios will each say what is wrong; they need not take long about it.
      return true;
    }
  }

  /** Runs scenarios, and hands each result on as soon as there is one. */
  public SuiteResult run(List<Scenario> scenarios, Consumer<CaseResult> progress) {
    digests.clear();
    List<CaseResult> results = new ArrayList<>();
    for (Scenario scenario : scenarios) {
      results.add(run(scenario));
      progress.accept(results.getLast());
    }
    Map<String, Object> facts = new LinkedHashMap<>(venue.facts());
    if (survey.simulated()) {
      facts.put("digest", digest());
    } else {
      facts.put("device", survey.device());
      facts.put("counts", options.reducesCounts(slow) ? "reduced" : "full");
    }
    return new SuiteResult("scenarios", venue.backend(), facts, results);
  }

  /** Runs one scenario and its audit. */
  public CaseResult run(Scenario scenario) {
    return CaseResult.of(
        scenario.name(),
        () -> {
          scenario.needs().forEach(need -> Skip.unless(need.isMet().test(survey), need.reason()));
          return play(scenario);
        });
  }

  private String play(Scenario scenario) {
    Fabric fabric = venue.newFabric();
    try (Cluster cluster = new Cluster(fabric, slow, options)) {
      cluster.captureWarnings();
      try {
        scenario.body().run(cluster);
        cluster.audit();
        return String.join(", ", cluster.notes());
      } catch (Skip skip) {
        throw skip;
      } catch (Exception | AssertionError failure) {
        throw new AssertionError(explain(failure, fabric, cluster), failure);
      } finally {
        digests.add(scenario.name() + " " + fabric.digest());
      }
    }
  }

  private static String explain(Throwable failure, Fabric fabric, Cluster cluster) {
    List<String> lines = new ArrayList<>();
    boolean unforeseen = !(failure instanceof AssertionError);
    lines.add(unforeseen ? failure.toString() : String.valueOf(failure.getMessage()));
    Stream.of(failure.getStackTrace())
        .filter(frame -> frame.getClassName().startsWith("dev.twinwire."))
        .filter(frame -> !frame.getClassName().startsWith(Runner.class.getPackageName()))
        .takeWhile(frame -> !frame.getClassName().equals(CaseResult.class.getName()))
        .filter(frame -> unforeseen || frame.getClassName().startsWith("dev.twinwire.scenarios."))
        .limit(unforeseen ? 5 : 2)
        .forEach(frame -> lines.add("at " + frame));
    Stream.concat(fabric.violations().stream(), cluster.warnings().stream())
        .limit(MAX_REPORTED_WARNINGS)
        .forEach(warning -> lines.add("also: " + warning));
    return String.join("\n", lines);
  }

  private String digest() {
    try {
      byte[] all = String.join("\n", digests).getBytes(StandardCharsets.UTF_8);
      byte[] hash = MessageDigest.getInstance("SHA-256").digest(all);
      return HexFormat.of().formatHex(hash, 0, Long.BYTES);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JVM has SHA-256", e);
    }
  }
}
