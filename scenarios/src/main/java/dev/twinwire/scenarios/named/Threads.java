package dev.twinwire.scenarios.named;

import static dev.twinwire.scenarios.named.Units.LARGE;
import static dev.twinwire.scenarios.named.Units.SMALL;

import dev.twinwire.Inbox;
import dev.twinwire.Settings;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedListener;
import dev.twinwire.SharedMessage;
import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Need;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Scenario;
import dev.twinwire.scenarios.suite.Skip;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;

/** Workers on progress threads of their own, which sleep on their device between requests. */
final class Threads {
  private static final int ECHO = 1;
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Cluster cluster;
  private final SharedWorker server;
  private final SharedEndpoint near;
  private final SharedEndpoint far;

  private Threads(Cluster cluster, Settings settings) throws InterruptedException {
    this.cluster = cluster;
    SharedWorker client = start("client", settings);
    server = start("server", settings);
    SharedListener listener = server.listen(0);
    near = client.connect(listener.address()).withTimeout(PATIENCE);
    far = listener.accept().withTimeout(PATIENCE);
    server.handle(ECHO, call -> call.reply(call.body()));
  }

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "blocking-calls",
            "blocking calls take confined memory and honour interrupts, and futures refuse such memory",
            cluster -> new Threads(cluster, cluster.settings().build()).blocking()),
        Scenario.of(
            "no-lost-wake-up",
            "a sleeping worker wakes for every request and message, with no timer to help",
            cluster ->
                new Threads(
                        cluster, cluster.settings().keepaliveInterval(Duration.ofHours(1)).build())
                    .wakeUps()),
        Scenario.of(
            "idle-worker-sleeps",
            "a connected worker with nothing to do uses under 1% of a core",
            cluster -> new Threads(cluster, cluster.settings().build()).idle(),
            Need.REAL_HOST));
  }

  private SharedWorker start(String name, Settings settings) {
    return cluster.own(cluster.own(Twinwire.open(cluster.host(name), settings)).newSharedWorker());
  }

  private void blocking() throws InterruptedException {
    MemorySegment confined = cluster.arena().allocate(LARGE);
    MemorySegment heap = Payload.blank(LARGE);
    CompletableFuture<SharedMessage> received = far.receiveAsync(1, heap);
    near.send(1, Payload.fill(confined, 1));
    Check.equal(LARGE, received.join().length(), "the length received");
    Payload.verify(heap, 1);

    CompletableFuture<Void> sent = far.sendAsync(2, Payload.fill(heap, 2));
    near.receive(2, confined);
    sent.join();
    Payload.verify(confined, 2);

    Check.throwing(
        WrongThreadException.class, "a future", () -> near.sendAsync(3, confined).join());
    Thread.currentThread().interrupt();
    try {
      near.receive(3, confined);
      Check.that(false, "an interrupted receive throws");
    } catch (InterruptedException _) {
      far.send(3, Payload.of(3, SMALL));
    }
    Check.equal(SMALL, near.discard(3, Inbox.EXACT).length(), "the message that it did not take");
    Payload.verify(confined, 2);
  }

  /**
   * The gaps are spread around the time for which a worker spins, to meet it as it falls asleep.
   */
  private void wakeUps() throws InterruptedException {
    int rounds = cluster.iterations("calls", 2_000, 200);
    SplittableRandom random = new SplittableRandom(1);
    for (int i = 0; i < rounds; i++) {
      cluster.runFor(Duration.ofNanos(random.nextLong(1_000L << random.nextInt(11))));
      long start = cluster.nanoTime();
      Payload.verify(near.call(ECHO, Payload.of(i, SMALL)), i);
      Check.atMost(cluster.slack().toNanos(), cluster.nanoTime() - start, "nanoseconds for a call");
    }
  }

  private void idle() throws InterruptedException {
    CompletableFuture<Thread> progressThread = new CompletableFuture<>();
    server.handle(
        ECHO,
        call -> {
          progressThread.complete(Thread.currentThread());
          call.reply(call.body());
        });
    Payload.verify(near.call(ECHO, Payload.of(1, SMALL)), 1);
    long thread = progressThread.join().threadId();
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    Skip.unless(threads.isThreadCpuTimeEnabled(), "this JVM does not count threads' CPU time");
    Duration span = cluster.beat().multipliedBy(24);
    cluster.linger();
    long before = threads.getThreadCpuTime(thread);
    cluster.runFor(span);
    long used = threads.getThreadCpuTime(thread) - before;
    Check.atMost(
        span.toNanos() / 100, used, "nanoseconds of CPU time in " + span.toMillis() + " ms");
    cluster.note("%.2f%% of a core".formatted(100.0 * used / span.toNanos()));
  }
}
