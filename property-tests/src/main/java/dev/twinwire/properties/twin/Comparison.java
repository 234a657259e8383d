package dev.twinwire.properties.twin;

import dev.twinwire.properties.run.Run;
import dev.twinwire.properties.twin.Keys.Range;
import dev.twinwire.properties.twin.Log.Entry;
import dev.twinwire.properties.twin.Log.Posted;
import dev.twinwire.properties.twin.Step.Setup;
import dev.twinwire.scenarios.conformance.Rig;
import dev.twinwire.scenarios.conformance.Subject;
import dev.twinwire.scenarios.conformance.Testbed;
import dev.twinwire.sim.Profile;
import dev.twinwire.spi.Access;
import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.WorkStatus;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs a program on the twin and on the device, step by step. The twin settles first, in virtual
 * time. The device then has until a deadline to show the same, and must show no more than that.
 */
final class Comparison {
  private static final Duration TWIN_SETTLES = Machine.ANSWER_TIMEOUT.multipliedBy(2);
  private static final Duration DEADLINE = Duration.ofSeconds(5);

  /** What the device reports later than this after a step is found at the next one. */
  private static final Duration QUIET = Duration.ofMillis(2);

  private static final Duration LAST_QUIET = Duration.ofMillis(20);

  private final Run run;
  private final Machine twin;
  private final Machine device;
  private final boolean softRoce;
  private final Set<Allowance> used = EnumSet.noneOf(Allowance.class);

  /** Writes that wait for a receive. Their first packets have landed, and may land again. */
  private List<Posted> waiting = List.of();

  private Comparison(Run run, Machine twin, Machine device) {
    this.run = run;
    this.twin = twin;
    this.device = device;
    softRoce = run.subject().isSoftRoce();
  }

  static void run(Run run, Setup setup, List<Step> steps) {
    Subject subject = run.subject();
    try (Testbed simulated = Subject.simulated(Profile.rxe(), 0).newTestbed("twin of " + setup);
        Rig twin = new Rig(simulated);
        Testbed real = subject.newTestbed(setup.toString());
        Rig device = new Rig(real)) {
      Machine.Abilities abilities =
          new Machine.Abilities(
              device.a().limits(),
              device.a().device().traits(),
              device.a().end(spec -> spec).queuePair().maxInlineBytes(),
              subject.isSoftRoce());
      new Comparison(
              run, new Machine(twin, setup, abilities), new Machine(device, setup, abilities))
          .run(steps);
    }
  }

  private void run(List<Step> steps) {
    for (int number = 1; number <= steps.size(); number++) {
      Step step = steps.get(number - 1);
      Optional<String> difference = call(step);
      boolean race =
          difference.isEmpty()
              && twin.log
                  .sendQueues()
                  .anyMatch(queue -> Choices.hasLateLocalError(queue, twin.keys));
      if (difference.isEmpty()) {
        settle(race ? TWIN_SETTLES : DEADLINE, number == steps.size() ? LAST_QUIET : QUIET);
        difference = compareReports().or(this::compareBytes);
      }
      if (difference.isPresent() && race) {
        run.reach("allowed: " + Allowance.LOCAL_ERROR_RACE.reason);
        return;
      }
      if (difference.isPresent()) {
        throw new AssertionError("in step " + number + ", " + difference.get());
      }
      run.reach("steps");
      run.reach("completions and events", twin.log.read().size());
      run.reach("failed requests", twin.log.failures.size());
      used.addAll(twin.leftOut);
      twin.leftOut.clear();
      used.forEach(allowance -> run.reach("allowed: " + allowance.reason));
      used.clear();
    }
  }

  /** Makes the step's calls on both, and compares what they answer. */
  private Optional<String> call(Step step) {
    if (!softRoce && (step instanceof Step.Register || step instanceof Step.Open)) {
      for (Keys keys : Stream.concat(twin.keys.stream(), device.keys.stream()).toList()) {
        if (keys.forgetClosed()) {
          used.add(Allowance.KEY_REUSE);
        }
      }
    }
    String expected = twin.take(step);
    if (!softRoce && step instanceof Step.Open && expected.equals("INVALID")) {
      used.add(Allowance.LATE_REFUSAL);
      device.log.nextStep();
      return Optional.empty();
    }
    String answered = device.take(step);
    if (step instanceof Step.Register register
        && mayPinFile(register)
        && expected.equals("BAD_MEMORY")
        && answered.equals("done")) {
      used.add(Allowance.PINNED_FILE);
      device.keys.get(register.side()).regions.removeLast().handle().close();
      return Optional.empty();
    }
    return expected.equals(answered)
        ? Optional.empty()
        : Optional.of("the twin answered '%s', the device '%s'".formatted(expected, answered));
  }

  /** A device that pins nothing can allow windows on a read-only file. */
  private boolean mayPinFile(Step.Register step) {
    return step.memory() == Memories.Kind.WRITABLE_FILE
        || (step.memory() == Memories.Kind.READ_ONLY_FILE
            && !softRoce
            && !step.rights().contains(Access.LOCAL_WRITE));
  }

  private void settle(Duration deadline, Duration quiet) {
    twin.rig.host().park(TWIN_SETTLES.toNanos(), () -> "the twin to settle");
    twin.rig.pass(QUIET);
    int due = binding(twin).size();
    device.rig.run("the device", deadline, () -> binding(device).size() >= due);
    device.rig.pass(quiet);
  }

  /** Returns what a machine has reported, less the events that the rules leave to the device. */
  private List<Entry> binding(Machine machine) {
    return machine.log.read().stream().filter(entry -> softRoce || !entry.optional()).toList();
  }

  private Optional<String> compareReports() {
    List<Entry> expected = binding(twin);
    List<Entry> actual = binding(device);
    if (twin.log.read().size() != device.log.read().size()) {
      used.add(Allowance.OPTIONAL_EVENT);
    }
    if (!softRoce && !expected.equals(actual) && vaguely(expected).equals(vaguely(actual))) {
      used.add(Allowance.ERROR_NAME);
      return Optional.empty();
    }
    return expected.equals(actual)
        ? Optional.empty()
        : Optional.of("the twin reported" + lines(expected) + "\nthe device" + lines(actual));
  }

  private static String vaguely(List<Entry> entries) {
    return lines(entries)
        .replaceAll("FLUSHED|LOCAL_\\w+_ERROR", "a local error")
        .replaceAll("REMOTE_OPERATION_ERROR|REMOTE_INVALID_REQUEST", "a refusal");
  }

  private static String lines(List<Entry> entries) {
    return entries.isEmpty()
        ? " nothing"
        : entries.stream().map(entry -> "\n  " + entry).collect(Collectors.joining());
  }

  private Optional<String> compareBytes() {
    for (Log.Failed failed : twin.log.failures) {
      // Work that its target refused must have changed nothing.
      if (failed.status() != WorkStatus.REMOTE_ACCESS_ERROR) {
        level(failed.posted());
      }
    }
    waiting.forEach(this::level);
    waiting =
        twin.log
            .sendQueues()
            .flatMap(List::stream)
            .filter(work -> work.request().hasImmediate())
            .toList();
    waiting.forEach(this::level);
    for (int side = 0; side < 2; side++) {
      for (Memories.Kind kind : twin.keys.get(side).memories.made.keySet()) {
        long at = bytes(twin, side, kind).mismatch(bytes(device, side, kind));
        if (at >= 0) {
          return Optional.of(
              "side %d's %s memory differs at byte %d, after%s"
                  .formatted(side, kind, at, lines(twin.log.read())));
        }
      }
    }
    return Optional.empty();
  }

  /** Gives the device the twin's bytes wherever this work may have changed some. */
  private void level(Posted work) {
    if (work.fetches() || work.opcode() == Opcode.RECEIVE) {
      work.local().forEach(range -> level(work.side(), range));
    }
    if (work.opcode() != Opcode.READ) {
      work.target().ifPresent(range -> level(1 - work.side(), range));
    }
  }

  private void level(int side, Range range) {
    long start = Math.clamp(range.offset(), 0, Memories.BYTES);
    long bytes = Math.clamp(range.offset() + range.bytes(), start, Memories.BYTES) - start;
    MemorySegment expected = bytes(twin, side, range.memory()).asSlice(start, bytes);
    MemorySegment actual = bytes(device, side, range.memory()).asSlice(start, bytes);
    if (expected.mismatch(actual) >= 0) {
      used.add(Allowance.UNFINISHED_BYTES);
      actual.copyFrom(expected);
    }
  }

  private static MemorySegment bytes(Machine machine, int side, Memories.Kind kind) {
    return machine.keys.get(side).memories.bytes(kind);
  }
}
