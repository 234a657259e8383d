package dev.twinwire.properties.workers;

import static dev.twinwire.properties.run.Samples.pick;

import dev.twinwire.Call;
import dev.twinwire.Claim;
import dev.twinwire.Completion;
import dev.twinwire.Effect;
import dev.twinwire.Endpoint;
import dev.twinwire.Inbox;
import dev.twinwire.Result;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.properties.run.Run;
import dev.twinwire.properties.workers.RequestMapProperties.Cancel;
import dev.twinwire.properties.workers.RequestMapProperties.Close;
import dev.twinwire.properties.workers.RequestMapProperties.Kind;
import dev.twinwire.properties.workers.RequestMapProperties.Progress;
import dev.twinwire.properties.workers.RequestMapProperties.Reply;
import dev.twinwire.properties.workers.RequestMapProperties.Serve;
import dev.twinwire.properties.workers.RequestMapProperties.Settle;
import dev.twinwire.properties.workers.RequestMapProperties.Setup;
import dev.twinwire.properties.workers.RequestMapProperties.Start;
import dev.twinwire.properties.workers.RequestMapProperties.Step;
import dev.twinwire.properties.workers.RequestMapProperties.Timeout;
import dev.twinwire.scenarios.conformance.Check;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Every id that the client was given, and what has been done that could end it. */
final class RequestMapModel {
  private static final int HANDLER = 1;
  private static final long TAG = 7;
  private static final long NO_DEADLINE = Long.MAX_VALUE;

  /** What a callback throws on purpose. Unlike an exception, it is not logged. */
  private static final class Thrown extends Error {
    private static final long serialVersionUID = 1;
  }

  private final class Request implements Completion {
    final Start origin;

    /** Starts with the request's own number, which a reply to it echoes. */
    final MemorySegment memory;

    long id;
    boolean ended;
    boolean cancelled;
    boolean answered;

    /** The earliest that it ever had, since a timer may fire before it is replaced. */
    long deadline = NO_DEADLINE;

    Request(Start origin) {
      this.origin = origin;
      memory = MemorySegment.ofArray(new long[origin.bytes() / Long.BYTES]);
      memory.set(ValueLayout.JAVA_LONG, 0, requests.size());
    }

    @Override
    public void onComplete(Result result) {
      Check.that(id != Worker.BUSY, this + " ended inside its start, or after BUSY");
      Check.that(!ended, this + " ended twice");
      Check.equal("the id in the result of " + this, id, result.request());
      Check.that(
          hasCause(result.status()),
          this + " ended as " + result.status() + " with no cause: " + result.detail());
      Check.that(
          result.isDone() == (result.effect() == Effect.COMPLETE) || closing,
          this + " ended as " + result.status() + " with the effect " + result.effect());
      if (origin.kind() == Kind.CALL && result.isDone()) {
        Check.that(memory.mismatch(result.body()) < 0, this + " got the reply to another call");
      }
      ended = true;
      run.reach("ended as " + result.status());
      if (origin.callbackThrows() && mayThrow) {
        throw new Thrown();
      }
    }

    private boolean hasCause(Status status) {
      if (status.equals(Status.DONE)) {
        return origin.kind() != Kind.CALL || answered;
      }
      if (status.equals(Status.CANCELLED)) {
        return cancelled;
      }
      if (status.equals(Status.TIMED_OUT)) {
        return now() >= deadline;
      }
      return closing
          && Set.of(
                  Status.CLOSED,
                  Status.PEER_CLOSED,
                  Status.PEER_FAILED,
                  Status.WITHDRAWN,
                  Status.REFUSED)
              .contains(status);
    }

    boolean isGivenUp() {
      return cancelled || deadline != NO_DEADLINE;
    }

    @Override
    public String toString() {
      return origin + " with the id " + id;
    }
  }

  private final Pair pair;
  private final Run run;
  private final Setup setup;
  private final Worker client;
  private final Worker server;
  private final long startNanos;
  private final List<Request> requests = new ArrayList<>();
  private final Set<Long> ids = new HashSet<>();
  private final List<Call> held = new ArrayList<>();
  private boolean closing;
  private boolean mayThrow;

  RequestMapModel(Pair pair, Run run, Setup setup) {
    this.pair = pair;
    this.run = run;
    this.setup = setup;
    client = pair.side(0).worker();
    server = pair.side(1).worker();
    startNanos = pair.host().nanoTime();
    server.handle(HANDLER, held::add);
  }

  void run(List<Step> steps) {
    for (Step step : steps) {
      switch (step) {
        case Start start -> start(start);
        case Cancel(int pick, boolean stale) -> choose(pick, stale).ifPresent(this::cancel);
        case Timeout(int pick, boolean stale, int micros) ->
            choose(pick, stale).ifPresent(request -> setTimeout(request, micros * 1_000L));
        case Reply(int pick) -> reply(pick);
        case Serve(boolean sends) -> serve(sends);
        case Progress(int side, int turns) -> progress(side, turns);
        case Settle _ -> awaitEnd("what was cancelled or has a deadline", Request::isGivenUp);
        case Close(int side, boolean abort) -> {
          close(side, abort);
          pair.connect();
        }
      }
      Check.that(
          client.statistics().liveRequests() >= pending(_ -> true),
          "the worker has lost count of a request whose callback has not run");
    }
    requests.forEach(this::cancel);
    awaitEnd("every request, after its cancel", _ -> true);
    run.reach("late replies to a reused slot", hits(Probe.LATE_REPLY_TO_REUSED_SLOT));
    run.reach("waits for the server's credits", hits(Probe.OUT_OF_MESSAGE_CREDITS));
    close(0, true);
  }

  private void start(Start step) {
    Request request = new Request(step);
    Endpoint endpoint = pair.side(0).endpoint();
    long pending = pending(_ -> true);
    long queued = pending(each -> each.origin.kind() != Kind.RECEIVE);
    long id =
        switch (step.kind()) {
          case SEND -> endpoint.send(TAG, request.memory, request);
          case CALL -> endpoint.call(HANDLER, request.memory, request);
          case RECEIVE -> endpoint.receive(TAG, request.memory, request);
          case FLUSH -> endpoint.flush(request);
        };
    if (id == Worker.BUSY) {
      Check.that(
          pending >= setup.maxRequests()
              || (step.kind() != Kind.RECEIVE && queued >= setup.maxQueuedSends()),
          step + " was BUSY with only " + pending + " pending, " + queued + " of them outgoing");
      run.reach("BUSY");
      return;
    }
    Check.that(pending < setup.maxRequests(), step + " was started above maxRequests");
    Check.that(ids.add(id), "the id " + id + " was given out twice");
    request.id = id;
    requests.add(request);
  }

  private Optional<Request> choose(int pick, boolean stale) {
    List<Request> some = requests.reversed().stream().filter(each -> each.ended == stale).toList();
    return some.isEmpty() ? Optional.empty() : Optional.of(pick(some, pick));
  }

  private void cancel(Request request) {
    request.cancelled = true;
    expectNoEffectIfEnded(request, client.cancel(request.id));
  }

  private void setTimeout(Request request, long nanos) {
    request.deadline = Math.min(request.deadline, now() + nanos);
    expectNoEffectIfEnded(request, client.setTimeout(request.id, nanos));
  }

  private static void expectNoEffectIfEnded(Request request, boolean found) {
    Check.that(!(found && request.ended), "a stale id reached a request: " + request);
  }

  private void reply(int pick) {
    if (!held.isEmpty()) {
      Call call = held.remove(pick % held.size());
      Request caller = requests.get((int) call.body().get(ValueLayout.JAVA_LONG_UNALIGNED, 0));
      Check.that(!caller.answered, caller + " reached its handler twice");
      caller.answered = true;
      run.reach("late replies", caller.ended ? 1 : 0);
      call.reply(call.body());
    }
  }

  private void serve(boolean sends) {
    Endpoint endpoint = pair.side(1).endpoint();
    if (sends) {
      endpoint.send(TAG, MemorySegment.ofArray(new long[1]), Completion.IGNORE);
    } else if (server.statistics().liveRequests() < setup.maxRequests()) {
      Claim claim = endpoint.tryClaim(TAG, Inbox.EXACT);
      if (claim != null) {
        MemorySegment memory = MemorySegment.ofArray(new byte[(int) claim.length()]);
        claim.receive(memory, 0, claim.length(), Completion.IGNORE);
      }
    }
  }

  /** An error out of a callback must leave the worker intact, and the request's id free. */
  private void progress(int side, int turns) {
    mayThrow = true;
    try {
      pair.progress(side, turns);
    } catch (Thrown expected) {
      run.reach("callbacks that threw");
    } finally {
      mayThrow = false;
    }
  }

  private void close(int side, boolean abort) {
    closing = true;
    Endpoint endpoint = pair.side(side).endpoint();
    Endpoint other = pair.side(1 - side).endpoint();
    long _ = abort ? endpoint.abort(Completion.IGNORE) : endpoint.close(Completion.IGNORE);
    pair.until(
        "both ends to close",
        () -> endpoint.state() == Endpoint.State.CLOSED && other.state() == Endpoint.State.CLOSED);
    other.close();
    awaitEnd("the requests of a closed endpoint", _ -> true);
    while (!held.isEmpty()) {
      reply(0);
    }
    // With nothing in flight, a worker ends whatever it still has in one turn.
    for (Worker worker : List.of(client, server)) {
      worker.progress();
      Check.equal("ids left after a close", 0, worker.statistics().liveRequests());
    }
    closing = false;
  }

  private void awaitEnd(String what, Predicate<Request> which) {
    pair.until(what, () -> pending(which) == 0);
  }

  private long pending(Predicate<Request> which) {
    return requests.stream().filter(request -> !request.ended).filter(which).count();
  }

  private long hits(Probe probe) {
    return pair.side(0).inspection().hits(probe);
  }

  private long now() {
    return pair.host().nanoTime() - startNanos;
  }
}
