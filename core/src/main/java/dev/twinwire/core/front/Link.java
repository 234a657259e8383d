package dev.twinwire.core.front;

import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.FailureHandler;
import dev.twinwire.Inbox;
import dev.twinwire.Result;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedFailureHandler;
import dev.twinwire.Status;
import dev.twinwire.spi.Host;
import org.jspecify.annotations.Nullable;

/** What all views of one connection share. Its methods are for the progress thread. */
final class Link implements FailureHandler {
  private record Failure(Status status, String detail) {}

  final Endpoint bare;
  final Lane sends;
  final SharedEndpoint endpoint;
  private final Links links;
  private @Nullable SharedFailureHandler handler;

  /** Set from the failure until a handler has been told. */
  private @Nullable Failure untold;

  Link(Links links, Endpoint bare) {
    this.links = links;
    this.bare = bare;
    sends = new Lane(Lane.Kind.OUTBOUND, links.loop.settings);
    endpoint = new FrontEndpoint(links, this, Host.UNLIMITED);
  }

  @Override
  public void onFailure(Endpoint failed, Status status, String detail) {
    links.forget(bare);
    // Receives that wait may yet take the messages that survive the peer.
    endWaiting(bare.peek(0, Inbox.ANY_TAG) == null, status, detail);
    untold = new Failure(status, detail);
    tell();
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
      Runnable telling = () -> told.onFailure(endpoint, failure.status, failure.detail);
      links.loop.dispatcher.deliver(() -> links.loop.callbacks.run("a failure handler", telling));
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
    ProgressLoop loop = links.loop;
    loop.dispatcher.endWaiting(loop.receives, waiting -> equals(waiting.link), status, detail);
  }
}
