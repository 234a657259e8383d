package dev.twinwire.scenarios.threaded;

import dev.twinwire.Settings;
import dev.twinwire.core.settings.Words;
import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Inapplicable;
import dev.twinwire.scenarios.exec.Journal;
import dev.twinwire.scenarios.exec.Report;
import dev.twinwire.scenarios.exec.Scripted;
import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.harness.Logbook;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.Repeats;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.ScriptException;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.sim.Profile;
import dev.twinwire.sim.Simulation;
import dev.twinwire.sim.SimulationException;
import dev.twinwire.sim.timeline.Moment;
import dev.twinwire.spi.Capability;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One run of a script in a simulation with threads: its clock, its journal and its end. */
public final class Stage {
  public static final long MILLISECOND = 1_000_000;
  public static final long SECOND = 1000 * MILLISECOND;
  public static final long NEVER = Long.MAX_VALUE / 4;
  public static final long LONG_AGO = -NEVER;

  /** How long anything may take that is said to happen at once. Far below any keepalive. */
  public static final long SLACK = 30 * MILLISECOND;

  private static final Duration QUIET = Duration.ofMillis(5);
  private static final long WRAP_NANOS = 150 * MILLISECOND;

  public final Header header;
  public final Journal journal;
  public final Simulation sim;

  private final Script script;
  private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
  private final long origin;
  private final long patience;
  private @Nullable Play play;
  private long activity;
  private long stirredAt;
  private int carriedOut;

  private Stage(Script script, Journal journal) {
    this.script = script;
    this.journal = journal;
    header = script.header();
    origin = header.modes().contains(Header.Mode.WRAP_COUNTERS) ? Long.MAX_VALUE - WRAP_NANOS : 0;
    patience = patience(script);
    sim =
        Simulation.builder()
            .seed(header.seed())
            .profile(profile(header))
            .trace(journal.isTraced())
            .clockOrigin(origin)
            // Threads then switch only where they sleep, which takes half the time.
            .manual(header.seed() % 2 == 0)
            .patience(Duration.ofSeconds(10))
            .build();
    journal.useClock(this::now);
  }

  /** Runs a script on the calling thread. */
  public static Report run(
      Script script, Target target, boolean traced, Function<Stage, Play> dialect) {
    Journal journal = new Journal(traced);
    if (!target.isSimulated() || script.header().device() == Header.Profile.TCP) {
      journal.fail(
          Check.SCRIPT,
          "",
          "a '{}' script runs only on the simulator's NICs, since its checks need virtual time",
          Words.of(script.header().dialect()));
      return journal.report(0, List.of());
    }
    Stage stage = new Stage(script, journal);
    stage.adoptThread();
    try (Logbook _ = new Logbook(stage::logged);
        Simulation _ = stage.sim) {
      stage.perform(dialect);
    } catch (SimulationException e) {
      stage.fail(e);
    }
    journal.merge(stage.sim);
    return journal.report(stage.carriedOut, List.of());
  }

  /** Returns the virtual time since the start. */
  public long now() {
    return sim.nanoTime() - origin;
  }

  /** Returns a time within which every time-out and slow callback of the script passes. */
  public long patience() {
    return patience;
  }

  /** Returns whether the device may take a second to let go of a connection. */
  public boolean drainsSlowly() {
    String device = header.device().name();
    return device.startsWith("QEDR") || device.startsWith("BNXT");
  }

  /** Notes that something has happened which the simulator does not count as an event. */
  public void stir() {
    activity++;
  }

  /** Returns a count that grows whenever a step or a callback ends. */
  public long activity() {
    return activity;
  }

  /** Lets the cluster move until nothing has happened for a while. */
  public void settle() {
    long before;
    do {
      before = activity + sim.events();
      sim.advance(QUIET);
      journal.stopIfFailed();
    } while (before != activity + sim.events());
  }

  /** Lets time pass for the script's own thread. */
  public void pass(long nanos) {
    stirredAt = now() + nanos;
    sim.advance(Duration.ofNanos(nanos));
    journal.stopIfFailed();
  }

  /** Lets the cluster move until a condition holds, and returns false if patience ends first. */
  public boolean until(BooleanSupplier condition) {
    long start = now();
    while (!condition.getAsBoolean() && now() - start < patience) {
      pass(Math.clamp((now() - start) / 2, MILLISECOND / 10, SECOND));
    }
    return condition.getAsBoolean();
  }

  /** Does what a step says, on any thread, and records why if that fails or does not apply. */
  public void carryOut(Step step, Runnable action) {
    if (journal.isTraced()) {
      boolean fault = step.verb().group() == Verb.Group.FAULT;
      String lane = step.has(Field.NODE) ? step.word(Field.NODE) : "";
      journal.note(lane, fault ? Moment.Sort.FAULT : Moment.Sort.STEP, 0, step);
    }
    try {
      action.run();
      carriedOut++;
    } catch (Inapplicable reason) {
      leaveOut(step, reason);
    } catch (RuntimeException | AssertionError e) {
      fail(e);
    }
    stir();
  }

  /** An expectation that is left out would pass for one that held, so none ever is. */
  public void leaveOut(Step step, Inapplicable reason) {
    int index = indexOf(step);
    if ((!header.isLenient() || step.verb().isExpectation())
        && index >= 0
        && !journal.hasFailed()) {
      journal.atStep(index);
      journal.fail(
          Check.SCRIPT, "", "'{}' does not apply: {}", Words.of(step.verb()), reason.getMessage());
    }
  }

  /** Runs a check inside a callback, where the library would swallow what it throws. */
  public void guard(Runnable check) {
    try {
      check.run();
    } catch (Scripted e) {
      throw e;
    } catch (RuntimeException | AssertionError e) {
      fail(e);
    } finally {
      stir();
    }
  }

  /** Makes what the current thread logs a part of this run. */
  void adoptThread() {
    threads.add(Thread.currentThread());
  }

  /** Returns -1 for a step that the runner has made up. */
  private int indexOf(Step step) {
    List<Step> steps = script.steps();
    return IntStream.range(0, steps.size())
        .filter(i ->
            step.equals(steps.get(i)) || (step.line() > 0 && step.line() == steps.get(i).line()))
        .findFirst()
        .orElse(-1);
  }

  private void perform(Function<Stage, Play> dialect) {
    try {
      List<Repeats.Turn> turns = Repeats.unroll(script.steps());
      Play started = dialect.apply(this);
      play = started;
      watch();
      started.begin(turns.stream().map(Repeats.Turn::step).toList());
      journal.note("", Moment.Sort.START, 0, "the script begins");
      for (Repeats.Turn turn : turns) {
        journal.stopIfFailed();
        journal.atStep(turn.index());
        stirredAt = now();
        started.take(turn.step());
      }
      journal.stopIfFailed();
      journal.atStep(script.steps().size());
      started.finish();
      sim.violations().forEach(each -> journal.failQuoting(Check.DEVICE, "", each.toString()));
    } catch (ScriptException e) {
      journal.failQuoting(Check.SCRIPT, "", String.valueOf(e.getMessage()));
    } catch (RuntimeException | AssertionError | Journal.Stop e) {
      fail(e);
    }
  }

  /** Gets the script's own thread out of a wait that the library never ends. */
  private void watch() {
    sim.after(
        Duration.ofNanos(patience),
        () -> {
          if (now() - stirredAt > patience) {
            journal.fail(Check.HANG, "", "a call of the library does not return");
          }
          watch();
          journal.stopIfFailed();
        });
  }

  private void fail(Throwable thrown) {
    if (thrown instanceof SimulationException e && e.getCause() != null) {
      journal.fail("", e.getCause());
    } else if (thrown instanceof SimulationException e) {
      journal.fail(Check.HANG, "", "the simulation cannot go on: {}", e.getMessage());
    } else {
      journal.fail("", thrown);
    }
  }

  private void logged(LogRecord entry) {
    Throwable thrown = entry.getThrown();
    if (!threads.contains(Thread.currentThread())
        || entry.getLevel().intValue() < Level.SEVERE.intValue()
        || thrown instanceof Scripted
        || (play != null && play.accountsFor(entry))) {
      return;
    }
    if (thrown != null) {
      fail(thrown);
    } else {
      journal.failQuoting(Check.EXCEPTION, "", "logged: " + entry.getMessage());
    }
  }

  private static long patience(Script script) {
    long longest = 0;
    for (String node : script.header().nodes()) {
      Settings settings = script.header().settingsOf(node).build();
      Duration all =
          settings
              .peerTimeout()
              .plus(settings.keepaliveInterval().multipliedBy(2))
              .plus(settings.connectTimeout())
              .plus(settings.cancelGrace())
              .plus(settings.closeTimeout());
      longest = Math.max(longest, all.toNanos());
    }
    for (Step step : script.steps()) {
      longest +=
          step.amount(Field.SLOW)
              + step.amount(Field.SLOW_HANDLER)
              + step.amount(Field.TIMEOUT)
              + (step.verb() == Verb.PAUSE ? step.amount(Field.TIME) : 0);
    }
    return 4 * longest + 30 * SECOND;
  }

  private static Profile profile(Header header) {
    Profile profile = Profile.named(Words.of(header.device()));
    for (Header.Mode mode : header.modes()) {
      profile =
          switch (mode) {
            case NO_ATOMICS -> profile.without(Capability.ATOMICS);
            case NO_MEMORY_WINDOWS -> profile.without(Capability.MEMORY_WINDOWS);
            case NO_SHARED_RECEIVE_QUEUES -> profile.without(Capability.SHARED_RECEIVE_QUEUES);
            default -> profile;
          };
    }
    return profile;
  }
}
