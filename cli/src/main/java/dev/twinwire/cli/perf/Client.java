package dev.twinwire.cli.perf;

import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Result;
import dev.twinwire.Status;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import dev.twinwire.spi.Host;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** The end that decides, sends first and keeps the time. */
public final class Client {
  static final long RETRY_NANOS = 100_000_000;
  static final long LONGEST_ROUND_TRIP_NANOS = 3_600_000_000_000L;
  private static final long MOST_PINGS_AFTER_STREAM = 1000;

  private final Host host;
  private final Worker worker;
  private final Traffic traffic;
  private final Plan plan;
  private final Jvm jvm = new Jvm();
  private final Histogram roundTrips = new Histogram(LONGEST_ROUND_TRIP_NANOS, 3);

  private Client(Host host, Worker worker, Traffic traffic, Plan plan) {
    this.host = host;
    this.worker = worker;
    this.traffic = traffic;
    this.plan = plan;
  }

  /**
   * Runs against a server, on the calling thread.
   *
   * @param timeout how long to keep trying while nobody listens, and to wait for an answer
   * @param pace gets the figures
   * @throws PerfException if the run fails
   */
  public static void run(
      Twinwire context,
      InetSocketAddress server,
      Duration timeout,
      Plan plan,
      Schedule schedule,
      Pace pace) {
    run(context, server, timeout, Patience.of(context.host(), timeout), plan, schedule, pace);
  }

  static void run(
      Twinwire context,
      InetSocketAddress server,
      Duration retryFor,
      Patience patience,
      Plan plan,
      Schedule schedule,
      Pace pace) {
    try (Worker worker = context.newWorker();
        Storage storage = new Storage(worker)) {
      Endpoint endpoint = connect(context.host(), worker, server, retryFor, patience, plan);
      try {
        Traffic traffic = new Traffic(worker, endpoint, plan, storage, patience);
        Figures figures = new Client(context.host(), worker, traffic, plan).measure(schedule, pace);
        traffic.tell(Order.FINISH);
        traffic.tell(figures.toWords());
        worker.await(endpoint.close(Completion.IGNORE));
      } finally {
        worker.await(endpoint.abort(Completion.IGNORE));
      }
    }
  }

  private static Endpoint connect(
      Host host,
      Worker worker,
      InetSocketAddress server,
      Duration retryFor,
      Patience patience,
      Plan plan) {
    long start = host.nanoTime();
    while (true) {
      Endpoint endpoint = worker.connect(server, plan.toToken(), Completion.IGNORE);
      if (patience.limitNanos() != Host.UNLIMITED) {
        worker.setTimeout(endpoint.connectRequest(), patience.limitNanos());
      }
      Result result = worker.await(endpoint.connectRequest());
      if (result.isDone()) {
        return endpoint;
      }
      endpoint.close();
      if (!result.status().equals(Status.UNREACHABLE)
          || host.nanoTime() - start >= TimeUnit.NANOSECONDS.convert(retryFor)) {
        throw new PerfException(
            "cannot connect: "
                + (result.status().equals(Status.TIMED_OUT)
                    ? "the server did not answer the handshake in time"
                    : result.detail()));
      }
      host.park(RETRY_NANOS, () -> "the next attempt to connect");
    }
  }

  private Figures measure(Schedule schedule, Pace pace) {
    long order = plan.test() == Plan.Test.LATENCY ? Order.PING_PONG : Order.STREAM;
    WarmUp warmUp = new WarmUp(schedule.warmUp(), plan.size());
    long count = schedule.count(warmUp.run(n -> round(order, n)));
    Figures figures;
    do {
      figures = time(order, count, warmUp);
    } while (pace.again(figures, this::idle));
    return figures;
  }

  /** Keeps the connection alive, at next to no cost. */
  private void idle() {
    if (worker.progress() == 0) {
      worker.awaitWork(RETRY_NANOS);
    }
  }

  private Figures time(long order, long count, WarmUp warmUp) {
    Round timed = round(order, count);
    if (order == Order.STREAM) {
      // Two hosts share no clock, so a stream cannot tell how long one of its messages took.
      long pings = round(Order.PING_PONG, 2).countFor(WarmUp.ROUND_NANOS);
      round(Order.PING_PONG, Math.min(pings, Math.min(timed.count(), MOST_PINGS_AFTER_STREAM)));
    }
    return Figures.of(plan, timed, warmUp, roundTrips);
  }

  private Round round(long order, long count) {
    roundTrips.reset();
    traffic.tell(order, count);
    traffic.hear();
    long workBefore = worker.statistics().workRequests();
    long heapBefore = jvm.bytesAllocatedByThisThread();
    long start = host.nanoTime();
    if (order == Order.PING_PONG) {
      traffic.ping(count, host, roundTrips);
    } else {
      traffic.sendStream(count);
    }
    long heapBytes = jvm.bytesAllocatedByThisThread() - heapBefore;
    long[] server = traffic.hear();
    long nanos = host.nanoTime() - start;
    return new Round(
        count,
        nanos,
        heapBytes + server[0],
        worker.statistics().workRequests() - workBefore,
        jvm.millisSpentCompiling() + server[1]);
  }
}
