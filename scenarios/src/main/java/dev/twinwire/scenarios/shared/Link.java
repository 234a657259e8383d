package dev.twinwire.scenarios.shared;

import static dev.twinwire.scenarios.threaded.Stage.LONG_AGO;

import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one {@code connect} step has led to: a connection, or one after another. */
final class Link {
  final int id;
  final Step step;
  final String callee;
  final boolean reconnects;
  final End caller;
  final List<End> accepted = new ArrayList<>();

  @Nullable Request connect;

  /** When a fault last touched it, which may or may not break it. */
  long faultAt = LONG_AGO;

  /** When one of its ends was last closed. */
  long closedAt = LONG_AGO;

  /** Whether it was open and sound when last at rest, and nothing has befallen it since. */
  boolean steady;

  /** Whether the callee did not listen at some time since the step. */
  boolean unheard;

  boolean rejected;

  Link(int id, Step step, Member member, long now) {
    this.id = id;
    this.step = step;
    callee = step.word(Field.PEER);
    reconnects = step.has(Field.RECONNECTING);
    caller = new End(member, this, now, reconnects);
  }

  /** Returns the callee's newest end. */
  @Nullable End answerer() {
    return accepted.isEmpty() ? null : accepted.getLast();
  }

  List<End> ends() {
    return Stream.concat(Stream.of(caller), accepted.stream()).toList();
  }

  Set<String> nodes() {
    return Set.of(caller.member.name, callee);
  }

  void onFault(long now) {
    faultAt = Math.max(faultAt, now);
    steady = false;
  }

  /** Notes that an end will be gone, and with it the connection that it has. */
  void onClosing(End end, long now) {
    if (end.isGone()) {
      return;
    }
    closedAt = now;
    steady = false;
    end.doom(now);
    end.peers().stream().filter(peer -> !peer.reconnects()).forEach(peer -> peer.doom(now));
  }

  boolean hasFault() {
    return faultAt != LONG_AGO;
  }

  /** Returns whether anything has ever befallen it. */
  boolean isTroubled() {
    return hasFault() || closedAt != LONG_AGO;
  }

  long noticeNanos() {
    return ends().stream().mapToLong(end -> end.member.noticeNanos()).max().orElseThrow();
  }

  @Override
  public String toString() {
    return "the connection from " + caller.member.name + " to " + callee;
  }
}
