package dev.twinwire.core.front;

import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.FailureHandler;
import dev.twinwire.Inbox;
import dev.twinwire.Result;
import dev.twinwire.SharedFailureHandler;
import dev.twinwire.Status;
import dev.twinwire.core.stats.Tally;
import dev.twinwire.spi.Host;
import org.jspecify.annotations.Nullable;

/** What all views of one connection share. Its methods are for the progress thread. */
final class Link implements FailureHandler {
  private record Failure(Status status, String detail) {}

  final Endpoint bare;
  final Lane sends;
  final Lane receives;
  final Tally tally;

  /** Never changes, though a reconnecting endpoint's address does. */
  final int hash;

  final FrontEndpoint endpoint;

  /** Whether a close or an abort has been asked for. Any thread. */
  volatile boolean closedHere;

  private volatile boolean ended;
  private volatile boolean leftBytes;

  /** Whether anybody has asked for its stream. Any thread. */
  volatile boolean streaming;

  private final Links links;
  private @Nullable SharedFailureHandler handler;

  /** Set from the failure until a handler has been told. */
  private @Nullable Failure untold;

  Link(Links links, Endpoint bare, Lane receives, Tally tally) {
    this.tally = tally;
    this.links = links;
    this.bare = bare;
    this.receives = receives;
    hash = bare.remoteAddress().hashCode();
    sends = new Lane(Lane.Kind.OUTBOUND, links.loop.settings);
    endpoint = new FrontEndpoint(links, this, Host.UNLIMITED);
  }

  @Override
  public void onFailure(Endpoint failed, Status status, String detail) {
    leftBytes = !(bare instanceof Reconnector) && bare.stream().available() > 0;
    ended = true;
    links.forget(bare);
    // Receives that wait may yet take the messages that survive the peer, and reads its stream.
    endWaiting(
        links.loop.isOver() || (!streaming && bare.peek(0, Inbox.ANY_TAG) == null), status, detail);
    untold = new Failure(status, detail);
    tell();
  }

  /** Returns whether it has ended, and left no bytes that nobody has come for. Any thread. */
  boolean isSpent() {
    return ended && (!leftBytes || streaming || closedHere);
  }

  void setHandler(SharedFailureHandler replacement) {
    handler = replacement;
    tell();
  }

  private void tell() {
    SharedFailureHandler told = handler;
    Failure failure = untold;
    if (told != null && failure != null) {
      handler = null;
      untold = null;
      tell(told, failure.status, failure.detail);
    }
  }

  private void tell(SharedFailureHandler told, Status status, String detail) {
    Runnable telling = () -> told.onFailure(endpoint, status, detail);
    links.loop.dispatcher.deliver(() -> links.loop.callbacks.run("a failure handler", telling));
  }

  /** Reports a connection that will be replaced, and keeps the handler for the next. */
  void tellOfLoss(Status status, String detail) {
    if (handler != null) {
      tell(handler, status, detail);
    }
  }

  long close(Completion completion) {
    endReceives(Status.CLOSED, "");
    return bare.close(forgetting(completion));
  }

  long abort(Completion completion) {
    endWaiting(true, Status.CLOSED, "");
    return bare.abort(forgetting(completion));
  }

  private Completion forgetting(Completion completion) {
    return result -> {
      ended = true;
      links.forget(bare);
      // Whoever sees the close end may rely on every request having ended.
      Result kept = result.copy();
      links.loop.dispatcher.deliverSoonest(() -> completion.onComplete(kept));
    };
  }

  private void endWaiting(boolean receivesToo, Status status, String detail) {
    links.loop.dispatcher.endWaiting(sends, _ -> true, status, detail);
    if (receivesToo) {
      endReceives(status, detail);
    }
  }

  private void endReceives(Status status, String detail) {
    links.loop.dispatcher.endWaiting(receives, waiting -> equals(waiting.link), status, detail);
  }
}
