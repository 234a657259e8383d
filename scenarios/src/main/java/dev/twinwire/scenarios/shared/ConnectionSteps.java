package dev.twinwire.scenarios.shared;

import static dev.twinwire.scenarios.threaded.Stage.NEVER;

import dev.twinwire.Effect;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedIncoming;
import dev.twinwire.SharedListener;
import dev.twinwire.SharedWorker;
import dev.twinwire.Status;
import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Inapplicable;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Outcome;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The steps that make, take and end connections. */
final class ConnectionSteps {
  private static final String REJECTION = "the script rejects this";

  private final Model model;
  private final Requests requests;
  private final CauseChecker causes;
  private final Stalls stalls;
  private final Redials redials;

  ConnectionSteps(
      Model model, Requests requests, CauseChecker causes, Stalls stalls, Redials redials) {
    this.model = model;
    this.requests = requests;
    this.causes = causes;
    this.stalls = stalls;
    this.redials = redials;
  }

  void connect(Step step) {
    Member member = model.member(step);
    Link link = new Link(model.links.size(), step, member, model.now());
    Member callee = model.member(link.callee);
    model.links.add(link);
    model.slots.put(Model.Slot.of(step, Field.PEER), link);
    link.unheard = !callee.isListening();
    long stalled = Math.max(member.stalledUntil, callee.stalledUntil);
    if (stalled >= model.now()
        || model.partitions.contains(link.nodes())
        || callee.isBroken()
        || member.isBroken()) {
      link.onFault(Math.max(stalled, model.now()));
    }
    byte[] token = ByteBuffer.allocate(Integer.BYTES).putInt(link.id).array();
    if (link.reconnects) {
      String name = redials.start(link);
      adopt(
          link.caller,
          model.query(member, () -> member.worker.reconnecting(name, Model.PORT, token)));
      if (member.isClosing()) {
        link.onClosing(link.caller, model.now());
      }
    } else {
      connectOnce(link, token);
    }
    // The library has a copy.
    Arrays.fill(token, (byte) -1);
  }

  private void connectOnce(Link link, byte[] token) {
    Request connect = new Request(link.step, link.caller);
    SharedWorker worker =
        Requests.view(link.step, connect.member.worker, connect.member.worker::withTimeout);
    InetSocketAddress peer =
        new InetSocketAddress(
            Objects.requireNonNull(model.hosts.get(link.callee)).address(), Model.PORT);
    link.connect = connect;
    requests.submit(
        connect,
        () -> worker.connect(peer, token),
        () -> worker.connectAsync(peer, token),
        value -> {
          if (value instanceof SharedEndpoint endpoint) {
            model.require(
                link.accepted.size() == 1 && endpoint.remoteAddress().equals(peer),
                Check.UNJUSTIFIED,
                connect.member,
                "{} succeeds, but its peer has not accepted it",
                connect);
            adopt(link.caller, endpoint);
          } else {
            boolean rejected =
                connect.outcome == Outcome.REFUSED && link.rejected && !link.isTroubled();
            model.require(
                !rejected || Objects.requireNonNull(connect.failure).detail().contains(REJECTION),
                Check.PAYLOAD,
                connect.member,
                "{} does not learn why it was rejected",
                connect);
            link.onClosing(link.caller, model.now());
            link.onFault(model.now());
          }
        });
  }

  private void adopt(End end, SharedEndpoint endpoint) {
    end.endpoint = endpoint;
    SharedEndpoint view = endpoint.withTimeout(Duration.ofSeconds(1));
    model.require(
        view.equals(endpoint)
            && view.hashCode() == endpoint.hashCode()
            && end.member.ends.stream().filter(other -> view.equals(other.endpoint)).count() == 1,
        Check.EXCEPTION,
        end.member,
        "the views of one connection, and no others, must be equal");
    if (!end.link.step.has(Field.UNWATCHED)) {
      watch(end);
    }
  }

  /** Sets an endpoint's failure handler. A second one must not hear what the first has heard. */
  void watch(End end) {
    end.watched = true;
    end.endpoint()
        .onFailure((endpoint, status, detail) ->
            model.stage.guard(() -> onFailure(end, endpoint, status, detail)));
  }

  private void onFailure(End end, SharedEndpoint endpoint, Status status, String detail) {
    Member member = end.member;
    model.require(
        endpoint.equals(end.endpoint)
            && ++end.failuresTold <= (end.reconnects() ? end.link.accepted.size() : 1),
        Check.EXACTLY_ONCE,
        member,
        "a failure handler is told twice, or of another endpoint: {}",
        end.link);
    model.require(
        member.isProgressThread() || member.mayRelay(),
        Check.EXCEPTION,
        member,
        "a failure handler runs on another thread than the progress thread");
    causes.checkFailure(end, status, detail);
    if (end.reconnects()) {
      redials.onLost(end.link);
    }
  }

  void listen(Member member) {
    Inapplicable.unless(member.door == null || member.door.closedAt != NEVER, "it listens already");
    Inapplicable.unless(
        member.acquiring == 0 && member.listenersClosing == 0, "it is busy with another step");
    Door door = new Door(model.now());
    member.acquiring++;
    try {
      door.listener =
          model.query(
              member,
              () ->
                  // What a view makes does not inherit its time-out.
                  member
                      .worker
                      .withTimeout(Duration.ZERO)
                      .listen(
                          Model.PORT,
                          incoming -> model.stage.guard(() -> decide(member, door, incoming))));
    } finally {
      member.acquiring--;
    }
    member.door = door;
  }

  void unlisten(Member member) {
    Door door = door(member);
    door.closedAt = Math.min(door.closedAt, model.now());
    model.linksOf(member).forEach(link -> link.unheard = true);
    member.listenersClosing++;
    long parks = member.backend.parks();
    door.listener().close();
    model.requireWaited(member, parks, "a listener's close");
    member.listenersClosing--;
  }

  private void decide(Member member, Door door, SharedIncoming incoming) {
    stalls.checkHandler(member, "an accept handler");
    Link link = model.links.get(ByteBuffer.wrap(incoming.token()).getInt());
    model.require(
        incoming.remoteAddress().getAddress().equals(link.caller.member.worker.address())
            && (link.reconnects || link.accepted.isEmpty())
            && (!member.isClosing() || !model.isLate(member.closeAskedAt))
            && (door.closedAt == NEVER || !model.isLate(door.closedAt)),
        Check.UNJUSTIFIED,
        member,
        "{} is offered twice, from the wrong address, or after a close",
        link);
    if (link.step.has(Field.REJECT)) {
      link.rejected = true;
      incoming.reject(REJECTION);
      return;
    }
    SharedEndpoint endpoint = incoming.accept();
    End end = new End(member, link, model.now(), false);
    link.accepted.add(end);
    link.steady = false;
    door.onArrival(end);
    adopt(end, endpoint);
    if (member.isClosing() || link.caller.doomedAt != NEVER) {
      end.doom(model.now());
      link.closedAt = model.now();
    }
    if (link.reconnects) {
      redials.onAccepted(link);
    }
  }

  void accept(Step step) {
    Member member = model.member(step);
    Door door = door(member);
    Request accept = new Request(step, member, null);
    SharedListener listener = Requests.view(step, door.listener(), door.listener()::withTimeout);
    boolean closed = door.closedAt != NEVER;
    door.accepts.add(accept);
    requests.submit(
        accept,
        listener::accept,
        listener::acceptAsync,
        value -> onAccepted(door, accept, closed, value));
  }

  private void onAccepted(
      Door door, Request accept, boolean afterClose, @Nullable Object endpoint) {
    Member member = accept.member;
    if (endpoint == null) {
      model.require(
          (accept.outcome != Outcome.CLOSED || door.closedAt != NEVER || member.isClosing())
              && (accept.effect == null || accept.effect == Effect.NONE),
          Check.UNJUSTIFIED,
          member,
          "{} is closed while its listener is open, or fails with an effect",
          accept);
      return;
    }
    End end =
        door.arrivals.stream()
            .filter(each -> endpoint.equals(each.endpoint))
            .findFirst()
            .orElse(null);
    // Threads that were woken together go on in any order.
    boolean inOrder =
        !member.mayRelay()
            && door.accepts.stream()
                .noneMatch(other ->
                    other.step.has(Field.BLOCKING) && other.isPending() && other.id < accept.id)
            && accept.future != null;

    model.require(
        end != null
            && !afterClose
            && (!inOrder || door.uncertain || end.equals(door.arrivals.peek())),
        Check.MATCHING,
        member,
        "{} does not get the oldest connection that waits",
        accept);
    door.arrivals.remove(end);
  }

  Request flush(Step step, End end) {
    Request flush = new Request(step, end);
    flush.lane = end.sends;
    SharedEndpoint endpoint = Requests.endpoint(flush);
    requests.submit(
        flush,
        Requests.returningNothing(endpoint::flush),
        endpoint::flushAsync,
        _ -> checkFlushed(flush));
    return flush;
  }

  private void checkFlushed(Request flush) {
    if (flush.outcome == Outcome.DONE && !flush.member.mayRelay()) {
      for (Request earlier : flush.end().sends.pending) {
        model.require(
            earlier.id > flush.id
                || earlier.future == null
                || earlier.verb == Verb.CALL
                || earlier.isGivenUp(model.now())
                || earlier.verb == Verb.FLUSH,
            Check.DELIVERY,
            flush.member,
            "{} is done before {}",
            flush,
            earlier);
      }
    }
  }

  void close(Step step) {
    End end = model.end(step, Field.PEER);
    Request close = new Request(step, end);
    SharedEndpoint endpoint = Requests.endpoint(close);
    boolean starts = step.has(Field.BLOCKING) && model.inCallbackOf() != null;
    Inapplicable.unless(
        !starts || step.verb() == Verb.ABORT, "in a callback, say this without 'blocking'");
    if (step.verb() == Verb.CLOSE) {
      close.lane = end.sends;
      requests.submit(
          close, Requests.returningNothing(endpoint::close), endpoint::closeAsync, _ -> {});
    } else {
      requests.submit(
          close, Requests.returningNothing(endpoint::abort), endpoint::abortAsync, _ -> {});
    }
  }

  private static Door door(Member member) {
    if (member.door == null) {
      throw new Inapplicable("it has no listener");
    }
    return member.door;
  }
}
