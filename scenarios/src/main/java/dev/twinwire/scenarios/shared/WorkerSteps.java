package dev.twinwire.scenarios.shared;

import static dev.twinwire.scenarios.threaded.Stage.NEVER;
import static dev.twinwire.scenarios.threaded.Stage.SECOND;

import dev.twinwire.Endpoint;
import dev.twinwire.LeakException;
import dev.twinwire.LimitException;
import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Inapplicable;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.scenarios.threaded.WatchedBackend;
import dev.twinwire.sim.Resources;
import dev.twinwire.sim.SimNode;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** The steps that start, break and close whole workers, and the audit after that. */
final class WorkerSteps {
  /** How much longer than {@code closeTimeout} a close may take. */
  private static final long CLOSE_LIMIT = 5 * SECOND;

  private final Model model;
  private final Redials redials;
  private final CallSteps calls;
  private final ConnectionSteps connections;

  WorkerSteps(Model model, Redials redials, CallSteps calls, ConnectionSteps connections) {
    this.model = model;
    this.redials = redials;
    this.calls = calls;
    this.connections = connections;
  }

  void start(String name) {
    SimNode host = model.hosts.computeIfAbsent(name, model.stage.sim::addNode);
    WatchedBackend backend = new WatchedBackend(model.stage, host.backend(), redials::resolve);
    Member member;
    try {
      member = new Member(name, model.stage.header.settingsOf(name).build(), backend);
    } catch (LimitException e) {
      throw new Inapplicable(String.valueOf(e.getMessage()));
    }
    model.members.add(member);
    model.newest.put(name, member);
    // In a callback the worker answers at once, which saves two switches for each handler.
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment confined = arena.allocate(1);
      CompletableFuture<?> first = member.worker.withTimeout(Duration.ZERO).discardAsync(0, -1);
      first.handle((_, _) -> setUp(member, confined)).join();
    }
  }

  private Member setUp(Member member, MemorySegment confined) {
    member.progressThread = Thread.currentThread();
    model.stage.guard(() -> {
      calls.install(member);
      connections.listen(member);
      if (model.members.size() == 1 && model.stage.header.seed() % 8 == 1) {
        Guards.check(model, member, confined);
      }
    });
    return member;
  }

  void restart(Member old) {
    Inapplicable.unless(old.closed && old.stuckSince == NEVER, "its worker has not closed");
    host(old).restoreDevice();
    start(old.name);
  }

  void breakDown(Member member, boolean crashes) {
    Inapplicable.unless(member.isRunning(), "its worker has ended");
    long now = model.now();
    member.brokenAt = now;
    member.crashed = crashes;
    for (Link link : model.linksOf(member)) {
      link.onFault(now);
    }
    member.ends.stream()
        .filter(end -> crashes || !end.reconnects())
        .forEach(end -> end.link.onClosing(end, now));
    if (crashes) {
      member.backend.crash();
    } else {
      host(member).removeDevice();
    }
  }

  void failConnection(Step step) {
    Member member = model.member(step);
    Inapplicable.unless(
        host(member).failQueuePair(step.count(Field.INDEX)), "it has no connection");
    model.linksOf(member).forEach(link -> link.onFault(model.now()));
  }

  void partition(Step step) {
    Set<String> nodes = Set.of(step.word(Field.NODE), step.word(Field.PEER));
    model.partitions.add(nodes);
    model
        .stage
        .sim
        .link(host(model.member(step)), host(model.member(step.word(Field.PEER))))
        .partition();
    touchPartitioned();
  }

  void heal() {
    touchPartitioned();
    for (String one : model.hosts.keySet()) {
      for (String other : model.hosts.keySet()) {
        if (!one.equals(other) && model.partitions.remove(Set.of(one, other))) {
          model.stage.sim.link(host(model.member(one)), host(model.member(other))).heal();
        }
      }
    }
  }

  private void touchPartitioned() {
    model.links.stream()
        .filter(link -> model.partitions.contains(link.nodes()))
        .forEach(link -> link.onFault(model.now()));
  }

  /**
   * Closes a worker.
   *
   * @param closer closes the worker itself, or its context
   */
  void shutdown(Member member, boolean leaky, Runnable closer) {
    if (!member.isClosing()) {
      prepare(member, leaky);
    }
    boolean waits = model.inCallbackOf() == null;
    long start = model.now();
    try {
      closer.run();
    } catch (LeakException leak) {
      if (!(member.mayLeak || member.isBroken()) || ++member.leaksReported > 1) {
        throw leak;
      }
      model.journal.reach(Situation.SHARED_LEAK_REPORTED);
    }
    if (waits) {
      long took = model.now() - Math.max(start, member.closeAskedAt);
      model.require(
          took <= member.closeNanos() + CLOSE_LIMIT,
          Check.HANG,
          member,
          "a close takes {} ns",
          took);
      if (!member.closed) {
        member.closed = true;
        checkClosed(member, start);
      }
    }
  }

  private void prepare(Member member, boolean leaky) {
    if (leaky) {
      // Nothing frees this.
      member.acquiring++;
      try {
        Arena arena = model.query(member, member.worker::newArena);
        member.leaked = model.query(member, () -> arena.allocate(1));
      } finally {
        member.acquiring--;
      }
      member.mayLeak = true;
      if (member.isClosing()) {
        return;
      }
    }
    long now = model.now();
    for (Request request : member.exposures) {
      Exposed exposed = Objects.requireNonNull(request.exposed);
      exposed.accesses.stream()
          .filter(Request::isPending)
          .forEach(access -> access.end().link.onFault(now));
      exposed.revoked = true;
      var _ = exposed.exposure.revokeAsync();
    }
    // What a callback frees during the close is no leak.
    List.copyOf(member.poolMemory).stream()
        .filter(memory -> !memory.isLeftToCallback())
        .forEach(Memory::free);
    member.mayLeak |= member.acquiring > 0;
    member.closeAskedAt = now;
    member.ends.forEach(end -> end.link.onClosing(end, now));
    model.linksOf(member).forEach(link -> link.unheard = true);
  }

  private void checkClosed(Member member, long start) {
    long now = model.now();
    for (Request request : member.pending) {
      model.require(
          request.future == null || request.future.isDone() || member.mayRelay(),
          Check.EXACTLY_ONCE,
          member,
          "{} is pending after its worker's close",
          request);
    }
    boolean ranOut = now - member.closeAskedAt >= member.closeNanos() || member.crashed;
    for (Served served : member.served) {
      model.require(
          served.thread == null
              || (ranOut && (!served.parked || member.mayRelay() || member.crashed)),
          Check.EXACTLY_ONCE,
          member,
          "the close has not interrupted, or not waited for, the handler of {}",
          served.request);
    }
    boolean unhindered =
        !model.stage.drainsSlowly()
            && !member.isBroken()
            && model.linksOf(member).stream().noneMatch(link -> link.hasFault() || link.reconnects);
    if (unhindered) {
      long last =
          model.requests.stream()
              .filter(request ->
                  (request.end != null && request.member.equals(member))
                      ? request.isOutbound()
                      : request.verb == Verb.SEND)
              .mapToLong(request -> Math.min(now, request.endedAt))
              .max()
              .orElse(start);
      if (member.served.stream().anyMatch(served -> served.request.step.has(Field.SLOW_HANDLER))) {
        last = Math.max(last, member.closeAskedAt + member.closeNanos());
      }
      model.require(
          !model.isLate(Math.max(start, last)),
          Check.HANG,
          member,
          "a close goes on for {} ns with nothing to wait for",
          now - Math.max(start, last));
    }
  }

  /** Checks a node all of whose workers have closed, with all their callbacks over. */
  void audit(Member member) {
    member.context.close();
    model.require(
        member.leaked == null || member.leaksReported == 1 || member.mayRelay(),
        Check.AUDIT,
        member,
        "a close does not report a buffer that was never freed");
    model.require(
        member.leaked == null || !member.leaked.scope().isAlive(),
        Check.HANDS_OFF,
        member,
        "an arena outlives its worker, and so its pages");
    model.require(
        member.pending.isEmpty(),
        Check.HANG,
        member,
        "{} never ends",
        member.pending.stream().findFirst().orElse(null));
    model.require(
        member.backend.threads().isEmpty(),
        Check.AUDIT,
        member,
        "threads outlive their worker: {}",
        member.backend.threads());
    Resources left = host(member).resources();
    boolean crashed =
        model.members.stream().anyMatch(each -> each.name.equals(member.name) && each.crashed);
    model.require(
        crashed || (left.equals(Resources.NONE) && member.context.pinnedBytes() == 0),
        Check.AUDIT,
        member,
        "the closed worker has left {}",
        left);
    for (End end : member.ends) {
      model.require(
          !end.isUsable() || end.endpoint().state() == Endpoint.State.CLOSED,
          Check.AUDIT,
          member,
          "{} outlives its worker",
          end.link);
    }
  }

  private SimNode host(Member member) {
    return Objects.requireNonNull(model.hosts.get(member.name));
  }
}
