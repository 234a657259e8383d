package dev.twinwire.scenarios.conformance;

import dev.twinwire.scenarios.suite.Skip;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Host;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/** Arming, sleeping and waking. */
final class WaitCases {
  private static final long LONG_NANOS = Rig.DEADLINE.toNanos();
  private static final long SHORT_NANOS = Duration.ofMillis(20).toNanos();

  private WaitCases() {}

  @Rule("With nothing to report, a wait sleeps, and ends when its time is up.")
  static void awaitTimesOut(End a, End b) {
    Host host = a.rig().host();
    a.expectReaches(b);
    b.receives().queue().arm();
    long start = host.nanoTime();
    for (int waits = 0; host.nanoTime() - start < 3 * SHORT_NANOS; waits++) {
      Check.that(waits < 30, "30 waits of 20 ms took less than 60 ms");
      b.side().device().await(SHORT_NANOS, () -> "the time-out");
      b.side().poll();
    }
    Check.that(host.nanoTime() - start < LONG_NANOS, "a wait of 20 ms took 10 s");
  }

  @Rule("A receive's completion ends the wait each time the queue is armed.")
  static void awaitEndsOnReceive(End a, End b) {
    for (int round = 0; round < 3; round++) {
      b.postReceives(Requests.emptyReceive(round));
      b.receives().queue().arm();
      a.post(Requests.emptySend(round));
      expectWakes(b, a, b.receives());
      b.received(round, 0);
      a.sent(round);
    }
  }

  @Rule("An interrupt ends the wait of a platform or a virtual thread, and its flag stays set.")
  static void awaitEndsOnInterrupt(Rig rig) throws Exception {
    Skip.unless(!rig.testbed().isSimulated(), "the simulator owns its threads");
    Device device = rig.a().device();
    for (Thread.Builder kind : List.of(Thread.ofPlatform().daemon(), Thread.ofVirtual())) {
      Thread sleeper =
          kind.start(() -> {
            while (!Thread.currentThread().isInterrupted()) {
              device.await(LONG_NANOS, () -> "an interrupt");
            }
          });
      rig.host().park(5 * SHORT_NANOS, () -> "the other thread to sleep");
      sleeper.interrupt();
      boolean ended = sleeper.join(Rig.DEADLINE.dividedBy(2));
      device.wake();
      sleeper.join(Rig.DEADLINE);
      Check.that(ended, "the wait went on");
    }
  }

  @Rule("A flushed request ends the wait too.")
  static void awaitEndsOnFlush(End a, End b) {
    b.postReceives(Requests.emptyReceive(1));
    b.receives().queue().arm();
    b.queuePair().fail();
    expectWakes(b, a, b.receives());
    b.receiveFlushed(1);
  }

  @Rule("An event ends the wait, and is returned by the very next poll.")
  static void awaitEndsOnEvent(End a, End b) {
    Device device = b.side().device();
    // With the time held still, only the wait can make a backend look for events again.
    long now = b.side().host().nanoTime();
    Check.that(device.pollEvent(now) == null, "an event came before the disconnect");
    a.queuePair().disconnect();
    a.side().poll();
    expectEndsEarly(
        a.rig(),
        "an event",
        () -> device.await(LONG_NANOS, () -> "an event"),
        () -> device.pollEvent(now) instanceof Event.Disconnected);
  }

  @Rule("A wake that comes first ends the next wait.")
  static void wakeComesFirst(Rig rig) {
    Device device = rig.a().device();
    device.wake();
    rig.settle();
    expectEndsEarly(rig, "a wake", () -> device.await(LONG_NANOS, () -> "a wake"), () -> true);
  }

  @Rule("Another thread can end a wait.")
  static void wakeFromOtherThread(Rig rig) {
    Host host = rig.host();
    Device device = rig.a().device();
    AtomicBoolean woken = new AtomicBoolean();
    host.startThread(
        "waker",
        () -> {
          host.park(SHORT_NANOS, () -> "the other thread to sleep");
          woken.set(true);
          device.wake();
        });
    expectEndsEarly(rig, "a wake", () -> device.await(LONG_NANOS, () -> "a wake"), woken::get);
  }

  @Rule("Waking never blocks, however often, and is harmless after close.")
  static void wakeIsAlwaysSafe(Rig rig) {
    Device device = rig.own(rig.testbed().a().open(rig.testbed().address()));
    for (int i = 0; i < 1000; i++) {
      device.wake();
    }
    device.close();
    device.wake();
  }

  /** Sleeps until a condition holds, as callers must since a sleep may end early. */
  static void expectEndsEarly(Rig rig, String cause, Runnable longSleep, BooleanSupplier done) {
    long start = rig.host().nanoTime();
    for (int sleeps = 0; sleeps < 1_000_000; sleeps++) {
      longSleep.run();
      Check.that(rig.host().nanoTime() - start < LONG_NANOS, cause + " did not end the sleep");
      if (done.getAsBoolean()) {
        return;
      }
    }
    throw new AssertionError("the sleep kept ending without " + cause);
  }

  private static void expectWakes(End sleeper, End peer, Completions armed) {
    Runnable sleep =
        () -> {
          peer.side().poll();
          sleeper.side().device().await(LONG_NANOS, () -> "a completion");
        };
    expectEndsEarly(
        sleeper.rig(),
        "a completion",
        sleep,
        () -> {
          sleeper.side().poll();
          return armed.available() > 0;
        });
  }
}
