package dev.twinwire.scenarios.shared;

import static dev.twinwire.scenarios.threaded.Stage.LONG_AGO;
import static dev.twinwire.scenarios.threaded.Stage.SLACK;

import dev.twinwire.LimitException;
import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Inapplicable;
import dev.twinwire.scenarios.exec.Journal;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.threaded.Actor;
import dev.twinwire.scenarios.threaded.Stage;
import dev.twinwire.sim.SimNode;
import dev.twinwire.spi.TransportException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a script has done so far, and what has come of it. */
final class Model {
  static final int PORT = 7000;

  /** One of the connections between two nodes, whichever made it. */
  record Slot(Set<String> nodes, int number) {
    static Slot of(Step step, Field peer) {
      return new Slot(Set.of(step.word(Field.NODE), step.word(peer)), step.count(Field.LINK));
    }
  }

  final Stage stage;
  final Journal journal;
  final Map<String, SimNode> hosts = new LinkedHashMap<>();

  /** Each node's newest worker. */
  final Map<String, Member> newest = new LinkedHashMap<>();

  final List<Member> members = new ArrayList<>();
  final List<Link> links = new ArrayList<>();
  final Map<Slot, Link> slots = new HashMap<>();
  final List<Request> requests = new ArrayList<>();
  final Map<String, Request> named = new HashMap<>();
  final Set<Set<String>> partitions = new HashSet<>();

  /** The request for which an application's thread waits, if it does. */
  final Map<Actor, Request> awaited = new HashMap<>();

  /** How many callbacks are being slow, and when the last one stopped. */
  int holding;

  long releasedAt = LONG_AGO;

  /** How many requests had been made when the cluster was last at rest. */
  int restedAfter;

  Model(Stage stage) {
    this.stage = stage;
    journal = stage.journal;
  }

  long now() {
    return stage.now();
  }

  /** Returns the last time at which a slow callback held something up. */
  long heldUntil() {
    return holding > 0 ? now() : releasedAt;
  }

  /** Returns whether something due at this time has not happened at once. */
  boolean isLate(long due) {
    return now() - Math.max(due, heldUntil()) > SLACK;
  }

  Member member(String node) {
    return Objects.requireNonNull(newest.get(node));
  }

  Member member(Step step) {
    return member(step.word(Field.NODE));
  }

  /** Returns the node's end of the connection that a step names. */
  End end(Step step, Field peer) {
    Link link = slots.get(Slot.of(step, peer));
    End end =
        link == null
            ? null
            : link.caller.member.name.equals(step.word(Field.NODE)) ? link.caller : link.answerer();
    if (end == null || !end.isUsable()) {
      throw new Inapplicable("there is no such connection");
    }
    return end;
  }

  Request request(Step step, Field field) {
    Request request = named.get(step.word(field));
    if (request == null) {
      throw new Inapplicable("'" + step.word(field) + "' has not been started");
    }
    return request;
  }

  /** Returns the worker whose progress thread this is, if it is one. */
  @Nullable Member inCallbackOf() {
    return members.stream().filter(Member::isProgressThread).findFirst().orElse(null);
  }

  @Nullable Actor currentActor() {
    return members.stream()
        .flatMap(member -> member.actors.values().stream())
        .filter(Actor::isCurrent)
        .findFirst()
        .orElse(null);
  }

  /** Returns the connections that a node has, has had or is being asked for. */
  List<Link> linksOf(Member member) {
    return links.stream()
        .filter(link -> link.caller.member.equals(member) || link.callee.equals(member.name))
        .toList();
  }

  /** Fails the run unless something holds. The template is that of {@link Journal#fail}. */
  void require(
      boolean holds, Check check, Member where, String template, @Nullable Object... values) {
    if (!holds) {
      journal.fail(check, where.name, template, values);
    }
  }

  /** Checks that a call has waited for its worker, given how often threads had waited before it. */
  void requireWaited(Member member, long parksBefore, Object call) {
    require(
        member.backend.parks() > parksBefore || !member.isRunning() || inCallbackOf() != null,
        Check.EXACTLY_ONCE,
        member,
        "{} returns before its worker has done anything",
        call);
  }

  /** Makes a call that must throw, and returns why its step then does not apply. */
  Inapplicable misuse(Member where, Class<? extends Throwable> expected, Runnable call) {
    try {
      call.run();
      journal.fail(Check.EXCEPTION, where.name, "misuse throws no {}", expected.getSimpleName());
    } catch (RuntimeException thrown) {
      if (!expected.isInstance(thrown)) {
        throw thrown;
      }
    }
    return new Inapplicable("it is misuse, and throws " + expected.getSimpleName());
  }

  /** Makes a call that needs the worker but no peer, and checks when that works and how soon. */
  <T extends @Nullable Object> T query(Member member, Supplier<T> call) {
    Member caller = inCallbackOf();
    if ((caller != null && !caller.equals(member)) || member.isClosing()) {
      throw misuse(
          member,
          IllegalStateException.class,
          () -> {
            var _ = call.get();
          });
    }
    long start = now();
    try {
      T answer = call.get();
      require(
          !isLate(start),
          Check.HANG,
          member,
          "a call that needs no peer took {} ns",
          now() - start);
      return answer;
    } catch (IllegalStateException | TransportException refusal) {
      if (member.isRunning()) {
        throw refusal;
      }
      throw new Inapplicable("the worker has ended");
    } catch (LimitException full) {
      throw new Inapplicable(String.valueOf(full.getMessage()));
    }
  }
}
