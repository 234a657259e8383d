package dev.twinwire.scenarios.shared;

import static dev.twinwire.scenarios.threaded.Stage.NEVER;

import dev.twinwire.Endpoint;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.scenarios.script.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One shared endpoint. */
final class End {
  final Member member;
  final Link link;
  final long since;
  final Lane sends;
  final Lane receives;

  /** All that has been put into {@link #sends}, in order. */
  final List<Request> history = new ArrayList<>();

  /** The messages that have been taken from it. */
  final List<Request> taken = new ArrayList<>();

  /** The closes and aborts that were asked for. */
  final List<Request> closes = new ArrayList<>();

  @Nullable SharedEndpoint endpoint;

  /** Its state when the cluster was last at rest. */
  Endpoint.State state = Endpoint.State.CONNECTING;

  /** Since when it is bound to end. */
  long doomedAt = NEVER;

  boolean watched;
  int failuresTold;
  int lastServed = -1;

  End(Member member, Link link, long since, boolean reconnects) {
    this.member = member;
    this.link = link;
    this.since = since;
    sends = new Lane(member.settings.maxQueuedSends());
    receives = reconnects ? new Lane(member.settings.maxRequests()) : member.receives;
    member.ends.add(this);
  }

  boolean isUsable() {
    return endpoint != null;
  }

  SharedEndpoint endpoint() {
    return Objects.requireNonNull(endpoint);
  }

  boolean reconnects() {
    return link.reconnects && equals(link.caller);
  }

  /** Returns the other ends: several if this one has reconnected. */
  List<End> peers() {
    return equals(link.caller) ? link.accepted : List.of(link.caller);
  }

  boolean isGone() {
    return state == Endpoint.State.CLOSED;
  }

  boolean isClosedHere() {
    return !closes.isEmpty() || member.isClosing();
  }

  /** Returns whether it has been aborted, or its close may have turned into that. */
  boolean mayBeForced(long now) {
    return now - member.closeAskedAt >= member.closeNanos()
        || closes.stream().anyMatch(close -> close.verb == Verb.ABORT || close.wasGivenUp(now));
  }

  void doom(long now) {
    doomedAt = Math.min(doomedAt, now);
  }
}
