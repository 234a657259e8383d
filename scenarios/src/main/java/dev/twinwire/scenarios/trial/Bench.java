package dev.twinwire.scenarios.trial;

import dev.twinwire.scenarios.conformance.Check;
import dev.twinwire.scenarios.pipe.PipeNetwork;
import dev.twinwire.sim.Profile;
import dev.twinwire.sim.Simulation;
import dev.twinwire.tcp.pipe.Switchboard;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;

/** The hosts of one trial, its dice, and the loop that moves them all in virtual time. */
final class Bench implements AutoCloseable {
  static final long MICROSECOND = 1_000;
  static final long MILLISECOND = 1_000_000;
  static final long SECOND = 1_000_000_000;

  /** Long enough for a few small frames to cross, however they are cut. */
  static final long MOMENT = 30 * MILLISECOND;

  private static final int SMALL_BUFFER_BYTES = 24 << 10;
  private static final int CLOG_BYTES = 300 << 10;
  private static final long POLL_NANOS = 10 * MICROSECOND;
  private static final int MOST_ROUNDS_IN_NO_TIME = 100_000;

  /** A round of more puppets than this is slow, so their events are taken in larger batches. */
  private static final int CROWD = 100;

  final SplittableRandom random;
  final PipeNetwork network;

  /** The sockets of the host that all puppets are on. */
  final Switchboard sockets;

  private final Simulation simulation;
  private final List<Nic> nics = new ArrayList<>();
  private final List<Puppet> puppets = new ArrayList<>();
  private long longestLullNanos;

  Bench(long seed) {
    random = new SplittableRandom(seed);
    simulation =
        Simulation.builder()
            .seed(seed)
            .profile(Profile.rxe())
            .manual(true)
            .singleThreaded(true)
            .clockOrigin(oneIn(4) ? Long.MAX_VALUE - random.nextLong(MOMENT) : 0)
            .build();
    network = new PipeNetwork(simulation);
    sockets = network.bareSockets(simulation.addNode("puppets"));
  }

  Nic nic() {
    nics.add(new Nic(this, simulation.addNode()));
    return nics.getLast();
  }

  Puppet add(Puppet puppet) {
    puppets.add(puppet);
    return puppet;
  }

  boolean oneIn(int times) {
    return random.nextInt(times) == 0;
  }

  int oneOf(int... choices) {
    return choices[random.nextInt(choices.length)];
  }

  <T> T oneOf(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  byte[] noise(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  /** Keeps socket buffers small, and returns a size that cannot leave while its reader is idle. */
  int clogBytes() {
    network.limitBuffers(1, SMALL_BUFFER_BYTES);
    return CLOG_BYTES;
  }

  long now() {
    return simulation.elapsed().toNanos();
  }

  /** Moves until the condition holds, and fails if that takes more than a few seconds. */
  void until(String what, BooleanSupplier condition) {
    Check.that(run(3 * SECOND, condition), "waited in vain for " + what);
  }

  /** Expects something to happen within a span of time from a start, and not before. */
  void expectAt(String what, long startNanos, long nanos, BooleanSupplier condition) {
    boolean happened = run(startNanos + nanos + MOMENT - now(), condition);
    Check.that(happened, what + " did not come within " + Duration.ofNanos(nanos));
    Check.that(
        now() - startNanos > nanos - MOMENT, what + " came before " + Duration.ofNanos(nanos));
  }

  void pass(long nanos) {
    run(nanos, () -> false);
  }

  /** Lets time pass as in a long collection: nobody is polled. */
  void freeze(long nanos) {
    simulation.advance(Duration.ofNanos(nanos));
  }

  /** Lets what the puppets have to send arrive while no device is polled. */
  void sendUnheard() {
    for (int i = 0; i < 100; i++) {
      puppets.forEach(Puppet::pump);
      freeze(100 * MICROSECOND);
    }
  }

  /** Returns the longest time since the last call in which all slept, with nothing on its way. */
  long takeLongestLull() {
    long longest = longestLullNanos;
    longestLullNanos = 0;
    return longest;
  }

  /** Moves until the condition holds or the time is up, and returns whether it holds. */
  boolean run(long nanos, BooleanSupplier condition) {
    long end = now() + nanos;
    for (int rounds = 0; !condition.getAsBoolean(); rounds++) {
      Check.that(rounds < MOST_ROUNDS_IN_NO_TIME, "a device stays busy, and gets nowhere");
      boolean busy = false;
      for (Nic nic : nics) {
        busy |= nic.step();
      }
      for (Puppet puppet : puppets) {
        busy |= puppet.step();
      }
      if (!busy && !condition.getAsBoolean()) {
        if (now() >= end) {
          return false;
        }
        passTime(end - now());
        rounds = 0;
      }
    }
    return true;
  }

  private void passTime(long mostNanos) {
    long nanos = Math.min(mostNanos, simulation.nanosToNextEvent());
    for (Nic nic : nics) {
      nanos = nic.isPolling() ? Math.min(nanos, POLL_NANOS) : nanos;
    }
    longestLullNanos = Math.max(longestLullNanos, nanos);
    if (nanos < simulation.nanosToNextEvent()) {
      freeze(nanos);
      return;
    }
    // Events that are close together often find the hosts still asleep.
    long untilNanos =
        now() + nanos + (puppets.size() > CROWD ? CROWD * MICROSECOND : oneIn(2) ? 0 : POLL_NANOS);
    while (simulation.nanosToNextEvent() <= untilNanos - now()) {
      simulation.step();
    }
  }

  /** Closes the devices in good order, and fails if they leave anything behind. */
  void audit() {
    nics.forEach(Nic::close);
  }

  long digest() {
    return simulation.digest() + network.digest();
  }

  @Override
  public void close() {
    simulation.close();
  }
}
