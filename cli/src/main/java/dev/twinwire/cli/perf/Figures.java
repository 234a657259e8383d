package dev.twinwire.cli.perf;

import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.HdrHistogram.Histogram;

/**
 * What a run measured. A round trip, or a call, is one iteration and two messages.
 *
 * @param heapBytes what the threads of both ends allocated meanwhile
 * @param workRequests how many the client posted meanwhile
 * @param oneWayNanos half of a round trip, at each of {@link #PERCENTILES}
 */
public record Figures(
    Plan plan,
    long iterations,
    long nanos,
    long heapBytes,
    long workRequests,
    long warmUpNanos,
    List<Long> oneWayNanos) {
  /** The percentiles that are reported. */
  public static final List<Double> PERCENTILES = List.of(0.0, 50.0, 90.0, 99.0, 99.9, 100.0);

  private static final int COUNTS = 5;
  static final int WORDS = COUNTS + PERCENTILES.size();

  static Figures of(Plan plan, Round timed, WarmUp warmUp, Histogram roundTrips) {
    return new Figures(
        plan,
        timed.count(),
        timed.nanos(),
        timed.heapBytes(),
        timed.workRequests(),
        warmUp.elapsedNanos(),
        PERCENTILES.stream().map(rank -> roundTrips.getValueAtPercentile(rank) / 2).toList());
  }

  /** Returns the number of messages, in both directions. */
  public long messages() {
    return plan.test() == Plan.Test.LATENCY || plan.test() == Plan.Test.CALL
        ? 2 * iterations
        : iterations;
  }

  /** Returns the message rate. */
  public double messagesPerSecond() {
    return messages() * 1e9 / Math.max(1, nanos);
  }

  /** Returns the rate of round trips, messages or calls. */
  public double iterationsPerSecond() {
    return iterations * 1e9 / Math.max(1, nanos);
  }

  /** Returns the payload's bandwidth. Of a call, only the reply counts. */
  public double mibPerSecond() {
    return (plan.test() == Plan.Test.CALL ? iterationsPerSecond() : messagesPerSecond())
        * plan.size()
        / (1 << 20);
  }

  /** Returns the allocation for one send and its receive. */
  public double heapBytesPerMessage() {
    return (double) heapBytes / messages();
  }

  /** Returns the one-way time at one of {@link #PERCENTILES}. */
  public double oneWayMicros(double percentile) {
    return oneWayNanos.get(PERCENTILES.indexOf(percentile)) / 1e3;
  }

  long[] toWords() {
    return LongStream.concat(
            LongStream.of(iterations, nanos, heapBytes, workRequests, warmUpNanos),
            oneWayNanos.stream().mapToLong(Long::longValue))
        .toArray();
  }

  static Figures fromWords(Plan plan, long[] words) {
    return new Figures(
        plan,
        words[0],
        words[1],
        words[2],
        words[3],
        words[4],
        Arrays.stream(words, COUNTS, WORDS).boxed().toList());
  }
}
