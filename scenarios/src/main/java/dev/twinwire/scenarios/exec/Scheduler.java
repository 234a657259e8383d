package dev.twinwire.scenarios.exec;

import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.SimulatedFabric;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Moves the cluster. One move is one call of a worker's progress, one event of the simulator, or a
 * wait for the next timer; the seed picks among those that are possible.
 */
final class Scheduler implements Bell.Blocker {
  /** An event this close may overtake a worker that is ready to run. */
  private static final long RACE_NANOS = 50_000;

  private static final long SIMULATED_QUIET_NANOS = 5_000_000;
  private static final long REAL_QUIET_NANOS = 1_000_000;
  private static final long LONGEST_SETTLING_NANOS = 2_000_000_000;
  private static final int MOST_MOVES_IN_NO_TIME = 200_000;

  private final Model model;
  private final Journal journal;
  private final @Nullable SimulatedFabric simulator;
  private final RestChecker rest;
  private final Consumer<ScriptNode> onClosed;
  private final SplittableRandom random;

  /** For how long nothing must happen before the cluster counts as settled. */
  private final long quietNanos;

  /** How many events run, on average, before a worker that is ready does. */
  private final int eventWeight;

  private final TreeMap<Long, List<Runnable>> alarms = new TreeMap<>();
  private final List<ScriptNode> ready = new ArrayList<>();
  private long activeAtNanos;
  private long lookedAtNanos;
  private long lastNanos;
  private int movesInNoTime;

  /**
   * Creates a scheduler.
   *
   * @param onClosed told when a worker has closed inside its own progress
   */
  Scheduler(Model model, RestChecker rest, Consumer<ScriptNode> onClosed) {
    this.rest = rest;
    this.model = model;
    this.journal = model.journal;
    this.simulator = model.fabric.simulator();
    this.quietNanos = simulator == null ? REAL_QUIET_NANOS : SIMULATED_QUIET_NANOS;
    this.onClosed = onClosed;
    this.random = new SplittableRandom(model.header.seed());
    this.eventWeight = 1 << random.nextInt(5);
  }

  void after(long nanos, Runnable action) {
    alarms.computeIfAbsent(model.now() + nanos, _ -> new ArrayList<>()).add(action);
  }

  /** Makes this many moves, or fewer if the cluster settles. */
  void step(int moves) {
    long limit = model.now() + quietNanos;
    int made = 0;
    while (made < moves && move(limit)) {
      made++;
    }
  }

  /** Runs events of the simulator alone; a real device needs no help. */
  void deliver(int events) {
    long start = model.now();
    long limit = start + quietNanos;
    for (int i = 0; i < events && nanosToEvent() <= limit - model.now(); i++) {
      runEvent();
    }
    // No worker has run meanwhile, which is a pause like any other.
    long nanos = model.now() - start;
    if (nanos > RACE_NANOS) {
      model.nodes.forEach(node -> model.hinder(node, nanos));
    }
  }

  /** Moves until nothing has happened for a while; returns false if it gave up on that. */
  boolean settle() {
    return settle(false);
  }

  /** Likewise, but under load, which never leaves it quiet, it moves for only that while. */
  boolean settle(boolean underLoad) {
    long start = model.now();
    activeAtNanos = start;
    while (move(activeAtNanos + quietNanos)) {
      if (model.now() - start > (underLoad ? quietNanos : LONGEST_SETTLING_NANOS)) {
        return false;
      }
      if (simulator == null && model.now() > activeAtNanos + quietNanos) {
        break;
      }
    }
    checkSleepers();
    return true;
  }

  /** A worker that nothing has woken must have nothing to do; its next timer would hide that. */
  private void checkSleepers() {
    for (ScriptNode node : model.nodes) {
      if (node.isRunning()
          && node.pausedUntilNanos <= model.now()
          && node.bell.sleepsSoundly(model.now())
          && progress(node) > 0) {
        journal.fail(
            Check.HANG, node.name(), "{} lost a wake-up: it slept although it had work", node);
      }
    }
  }

  /** Moves until the condition holds or the time is up, and returns whether it holds. */
  boolean runUntil(BooleanSupplier condition, long nanos) {
    long limit = model.now() + nanos;
    while (!condition.getAsBoolean()) {
      if (model.now() > limit || !move(limit)) {
        model.fabric.advance(Math.max(0, limit - model.now()));
        return false;
      }
    }
    return true;
  }

  /** Moves until a worker or a device does something, or the time is up. */
  void awaitActivity(long nanos) {
    long before = activeAtNanos;
    runUntil(() -> activeAtNanos != before, nanos);
  }

  @Override
  public void block(Bell bell) {
    if (model.abandoned) {
      return;
    }
    for (long due = bell.dueNanos(model.now());
        due > model.now();
        due = bell.dueNanos(model.now())) {
      if (due > Hindrance.FOR_EVER || model.now() > model.blockedUntilNanos) {
        journal.fail(Check.HANG, "", "a worker's close does not return");
      }
      if (!move(due)) {
        model.fabric.advance(Math.max(0, due - model.now()));
      }
    }
    countMove(model.now());
  }

  /** Returns what the worker's progress did. */
  int progress(ScriptNode node) {
    int work;
    // Peers that depart during a handshake may fill the budget.
    node.noteCrowding();
    node.entered = true;
    try {
      work = node.worker().progress();
      node.bell.progressed(work);
      activeAtNanos = work > 0 ? model.now() : activeAtNanos;
    } finally {
      node.entered = false;
    }
    if (node.state() == Node.State.CLOSING) {
      onClosed.accept(node);
    }
    return work;
  }

  /** Returns false if there is nothing to do before the limit. */
  private boolean move(long limitNanos) {
    long now = model.now();
    countMove(now);
    long wakeNanos = Math.min(ringAlarms(now), findReady(now));
    long toEvent = nanosToEvent();
    boolean lull = ready.isEmpty() && Math.min(toEvent, wakeNanos - now) > quietNanos;
    if (lull || now - lookedAtNanos > quietNanos) {
      lookedAtNanos = now;
      rest.look(lull && simulator != null && toEvent == Long.MAX_VALUE);
    }
    if (!ready.isEmpty()) {
      int pick = random.nextInt(ready.size() + (toEvent <= RACE_NANOS ? eventWeight : 0));
      if (pick < ready.size()) {
        progress(ready.get(pick));
        if (random.nextInt(4) == 0 && nanosToEvent() <= RACE_NANOS) {
          // It falls between an empty progress and the sleep, where wake-ups get lost.
          runEvent();
        }
      } else {
        runEvent();
      }
    } else if (toEvent <= Math.min(wakeNanos, limitNanos) - now) {
      runEvent();
    } else if (wakeNanos <= limitNanos) {
      model.fabric.advance(wakeNanos - now);
    } else {
      return false;
    }
    return true;
  }

  private void countMove(long nowNanos) {
    movesInNoTime = nowNanos == lastNanos ? movesInNoTime + 1 : 0;
    lastNanos = nowNanos;
    if (movesInNoTime > MOST_MOVES_IN_NO_TIME) {
      journal.fail(Check.HANG, "", "a worker keeps reporting progress, and gets nowhere");
    }
    journal.stopIfFailed();
  }

  /** Returns the time of the next alarm. */
  private long ringAlarms(long nowNanos) {
    while (!alarms.isEmpty() && alarms.firstKey() <= nowNanos) {
      Objects.requireNonNull(alarms.remove(alarms.firstKey())).forEach(Runnable::run);
    }
    return alarms.isEmpty() ? Long.MAX_VALUE : alarms.firstKey();
  }

  /** Collects the nodes that want to run now, and returns when the first of the others does. */
  private long findReady(long nowNanos) {
    ready.clear();
    long first = Long.MAX_VALUE;
    for (ScriptNode node : model.nodes) {
      if (node.isRunning() && !node.entered) {
        long due =
            node.pausedUntilNanos > nowNanos
                ? node.pausedUntilNanos
                : node.bell.dueNanos(node.worker(), nowNanos);
        if (due <= nowNanos) {
          ready.add(node);
        } else {
          first = Math.min(first, due);
        }
      }
    }
    return first;
  }

  private long nanosToEvent() {
    return simulator == null ? Long.MAX_VALUE : simulator.simulation().nanosToNextEvent();
  }

  private void runEvent() {
    Objects.requireNonNull(simulator).simulation().step();
    activeAtNanos = model.now();
  }
}
