package dev.twinwire.scenarios.conformance;

import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Host;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Drives two devices from one thread, and closes all that a case made. Every wait has a deadline on
 * the host's clock, so a case ends whatever the backend leaves undone.
 */
public final class Rig implements AutoCloseable {
  static final Duration DEADLINE = Duration.ofSeconds(10);
  static final byte[] NO_DATA = {};

  /** How long nothing must happen before a case believes that nothing will. */
  private static final Duration QUIET = Duration.ofMillis(20);

  private static final long SHORTEST_NAP_NANOS = 2_000;
  private static final long LONGEST_NAP_NANOS = 1_000_000;

  private final Testbed testbed;
  private final Deque<AutoCloseable> resources = new ArrayDeque<>();
  private final Random patterns = new Random(1);
  private final List<Side> sides = new ArrayList<>();
  private @Nullable Side a;
  private @Nullable Side b;

  public Rig(Testbed testbed) {
    this.testbed = testbed;
  }

  Testbed testbed() {
    return testbed;
  }

  public Host host() {
    return testbed.a().host();
  }

  /** Returns the side that connects and posts. */
  public Side a() {
    if (a == null) {
      a = open("A", testbed.a());
    }
    return a;
  }

  /** Returns the side that listens and is the target. */
  public Side b() {
    if (b == null) {
      b = open("B", testbed.b());
    }
    return b;
  }

  Side open(String name, Backend backend) {
    Side side = new Side(this, name, backend.host(), own(backend.open(testbed.address())));
    sides.add(side);
    return side;
  }

  /** Has a resource closed at the end, before those that were made earlier. */
  public <T extends AutoCloseable> T own(T resource) {
    resources.push(resource);
    return resource;
  }

  /** Returns bytes unlike any returned before, none of them zero. */
  byte[] pattern(int length) {
    byte[] bytes = new byte[length];
    patterns.nextBytes(bytes);
    for (int i = 0; i < length; i++) {
      bytes[i] |= 1;
    }
    return bytes;
  }

  public void connect(End from, End to) {
    if (!tryConnect(from, to)) {
      until(
          "the peer to let go of an earlier queue pair of this number", () -> tryConnect(from, to));
    }
  }

  /** Returns false if the peer mistakes {@code from} for an earlier queue pair of its number. */
  public boolean tryConnect(End from, End to) {
    try (Acceptor acceptor = to.side().device().listen(0)) {
      from.queuePair().connect(acceptor.address(), NO_DATA);
      until(
          "ConnectRequested",
          () ->
              to.side().saw(Event.ConnectRequested.class)
                  || from.side().saw(Event.Unreachable.class));
      if (from.tookStaleRefusal()) {
        return false;
      }
      to.side().nextRequest().accept(to.queuePair(), NO_DATA);
      from.awaitEstablished();
      to.awaitEstablished();
      return true;
    }
  }

  /** Starts to connect, and returns the request as B sees it. */
  ConnectRequest request(End from, byte[] privateData) {
    from.queuePair().connect(b().listen().address(), privateData);
    return b().nextRequest();
  }

  void until(String what, BooleanSupplier condition) {
    until(what, DEADLINE, condition);
  }

  void until(String what, Duration deadline, BooleanSupplier condition) {
    Check.that(run(what, deadline, condition), "waited " + deadline.toSeconds() + " s for " + what);
  }

  /** Keeps the devices going for a time. */
  public void pass(Duration time) {
    run("time to pass", time, () -> false);
  }

  /** Lets what is under way happen. */
  void settle() {
    pass(QUIET);
  }

  /** Returns whether something that the rules do not demand happens soon, even on a busy host. */
  boolean happens(BooleanSupplier condition) {
    return run("what may happen", Duration.ofSeconds(1), condition);
  }

  /** Returns how long an action took. */
  Duration time(Runnable action) {
    long start = host().nanoTime();
    action.run();
    return Duration.ofNanos(host().nanoTime() - start);
  }

  /**
   * Keeps the devices going until the condition holds, and returns false if the time is up first.
   */
  public boolean run(String what, Duration limit, BooleanSupplier condition) {
    long start = host().nanoTime();
    for (long nap = SHORTEST_NAP_NANOS; ; nap = Math.min(nap + nap / 2, LONGEST_NAP_NANOS)) {
      // Read before polling, so that a pause of this thread cannot pass for the device's silence.
      boolean late = host().nanoTime() - start >= limit.toNanos();
      sides.forEach(Side::poll);
      if (condition.getAsBoolean()) {
        return true;
      }
      if (late) {
        return false;
      }
      host().park(nap, () -> what);
    }
  }

  @Override
  public void close() {
    AssertionError failure = null;
    while (!resources.isEmpty()) {
      try {
        resources.pop().close();
      } catch (Exception e) {
        failure =
            failure != null ? failure : new AssertionError("closing in order failed: " + e, e);
      }
    }
    if (failure != null) {
      throw failure;
    }
  }
}
