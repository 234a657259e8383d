package dev.twinwire.cli.perf;

import static dev.twinwire.cli.perf.CallServer.WORD;

import dev.twinwire.RequestFailedException;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedWorker;
import dev.twinwire.Status;
import dev.twinwire.Twinwire;
import dev.twinwire.spi.Host;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Callers that share one connection, each on a thread of its own, and get values from a store. */
public final class CallClient {
  private final Host host;
  private final SharedWorker worker;
  private final SharedEndpoint server;
  private final Plan plan;
  private final long patienceNanos;
  private final boolean serverIsHere;
  private final List<Caller> callers;
  private final Jvm jvm = new Jvm();
  private final Histogram calls = new ConcurrentHistogram(Client.LONGEST_ROUND_TRIP_NANOS, 3);
  private final Thread owner = Thread.currentThread();
  private final AtomicLong unclaimed = new AtomicLong();
  private final AtomicInteger running = new AtomicInteger();
  private volatile @Nullable Throwable failure;
  private volatile long endNanos;

  private CallClient(
      Host host,
      SharedWorker worker,
      SharedEndpoint server,
      Storage storage,
      Plan plan,
      Patience patience,
      boolean serverIsHere) {
    this.host = host;
    this.worker = worker;
    this.server = server;
    this.plan = plan;
    this.serverIsHere = serverIsHere;
    patienceNanos =
        patience
            .plusSeconds(plan.window() * plan.size() / Traffic.SLOWEST_LINK_BYTES_PER_SECOND)
            .limitNanos();
    callers = IntStream.range(0, plan.window()).mapToObj(i -> new Caller(i, storage)).toList();
  }

  /** Like {@link Client#run}; with no address, it runs a server in this process. */
  public static void run(
      Twinwire context,
      @Nullable InetSocketAddress address,
      Duration timeout,
      Plan plan,
      Schedule schedule,
      Pace pace) {
    Host host = context.host();
    Patience patience = Patience.of(host, timeout);
    try (CallServer here = address == null ? new CallServer(context) : null;
        SharedWorker worker = context.newSharedWorker();
        Storage storage = new Storage(worker)) {
      SharedEndpoint server =
          connect(
              host,
              worker.withTimeout(Duration.ofNanos(patience.limitNanos())),
              here == null ? Objects.requireNonNull(address) : here.listen(0),
              timeout,
              plan);
      try {
        new CallClient(host, worker, server, storage, plan, patience, here != null)
            .measure(schedule, pace);
        server.close();
      } finally {
        server.abort();
      }
    } catch (RequestFailedException e) {
      throw new PerfException("the run broke off: " + e.getMessage());
    } catch (InterruptedException e) {
      throw interrupted();
    }
  }

  private static SharedEndpoint connect(
      Host host, SharedWorker worker, InetSocketAddress address, Duration retryFor, Plan plan)
      throws InterruptedException {
    for (long start = host.nanoTime(); ; ) {
      try {
        return worker.connect(address, plan.toToken());
      } catch (RequestFailedException e) {
        if (!e.status().equals(Status.UNREACHABLE)
            || host.nanoTime() - start >= TimeUnit.NANOSECONDS.convert(retryFor)) {
          throw new PerfException("cannot connect: " + e.getMessage());
        }
        host.park(Client.RETRY_NANOS, () -> "the next attempt to connect");
      }
    }
  }

  private void measure(Schedule schedule, Pace pace) {
    ask(CallServer.PREPARE);
    WarmUp warmUp = new WarmUp(schedule.warmUp(), plan.size());
    long count = schedule.count(warmUp.run(this::round));
    Figures figures;
    do {
      figures = Figures.of(plan, round(count), warmUp, calls);
    } while (pace.again(figures, () -> host.park(Client.RETRY_NANOS, () -> "a line of input")));
    ask(CallServer.FINISH, figures.toWords());
  }

  private Round round(long count) {
    calls.reset();
    unclaimed.set(count);
    running.set(callers.size());
    long serverHeapBefore = ask(CallServer.COSTS)[0];
    long workBefore = worker.statistics().workRequests();
    long heapBefore = jvm.bytesAllocatedByAllThreads();
    long start = host.nanoTime();
    callers.forEach(caller -> host.startTask("perf-caller", caller));
    awaitCallers();
    long heapBytes = jvm.bytesAllocatedByAllThreads() - heapBefore;
    long work = worker.statistics().workRequests() - workBefore;
    long[] costs = ask(CallServer.COSTS);
    return new Round(
        count,
        endNanos - start,
        heapBytes + (serverIsHere ? 0 : costs[0] - serverHeapBefore),
        work,
        jvm.millisSpentCompiling() + costs[1]);
  }

  /** Watches their progress from here, so that the calls that are timed need no deadlines. */
  private void awaitCallers() {
    long seen = Long.MAX_VALUE;
    long since = 0;
    while (running.get() > 0) {
      long left = unclaimed.get();
      since = left == seen ? since : host.nanoTime();
      seen = left;
      if (failure == null && host.nanoTime() - since >= patienceNanos) {
        failure =
            new PerfException(
                "the server has stopped answering; if it is only slow, raise --timeout");
        server.abort();
      }
      host.park(TimeUnit.SECONDS.toNanos(1), () -> "the callers");
    }
    switch (failure) {
      case null -> {}
      case RuntimeException thrown -> throw thrown;
      case Error thrown -> throw thrown;
      default -> throw interrupted();
    }
  }

  private long[] ask(int handler, long... words) {
    try {
      return server
          .withTimeout(Duration.ofNanos(patienceNanos))
          .call(handler, CallServer.words(words))
          .toArray(WORD);
    } catch (InterruptedException e) {
      throw interrupted();
    }
  }

  private static PerfException interrupted() {
    Thread.currentThread().interrupt();
    return new PerfException("the run was interrupted");
  }

  /**
   * Asks for one key after another, so that a reply that leaves its buffer as it was is noticed.
   */
  private final class Caller implements Runnable {
    private final MemorySegment request = CallServer.words(0);
    private final MemorySegment reply;
    private long key;

    Caller(int number, Storage storage) {
      key = number;
      reply = storage.allocate(plan.memory(), plan.form() == Plan.Form.KEPT ? 0 : plan.size());
    }

    @Override
    public void run() {
      try {
        long before = host.nanoTime();
        while (failure == null && unclaimed.getAndDecrement() > 0) {
          get();
          long after = host.nanoTime();
          calls.recordValue(Math.min(after - before, Client.LONGEST_ROUND_TRIP_NANOS));
          before = after;
        }
      } catch (InterruptedException | RuntimeException | Error thrown) {
        failure = failure == null ? thrown : failure;
      } finally {
        endNanos = host.nanoTime();
        if (running.decrementAndGet() == 0) {
          host.unpark(owner);
        }
      }
    }

    private void get() throws InterruptedException {
      key = (key + 1) % CallServer.KEYS;
      request.set(WORD, 0, key);
      int handler = CallServer.getter(plan.form());
      MemorySegment value =
          plan.form() == Plan.Form.KEPT
              ? server.call(handler, request)
              : server.call(handler, request, reply);
      if (value.byteSize() != plan.size()) {
        throw new PerfException(
            "a reply had " + value.byteSize() + " bytes instead of " + plan.size());
      }
      if (plan.verify()) {
        Pattern.check(value, key);
      } else {
        Pattern.checkEnds(value, key);
      }
    }
  }
}
