package dev.twinwire.core.message;

import dev.twinwire.Claim;
import dev.twinwire.Effect;
import dev.twinwire.Inbox;
import dev.twinwire.Status;
import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.match.PostedQueue;
import dev.twinwire.core.operation.Request;
import dev.twinwire.core.operation.Requests;
import dev.twinwire.core.util.Chain;
import java.lang.foreign.MemorySegment;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A receive, a discard or a claim: first posted, and then matched to an {@link Inbound} message.
 *
 * <p>One that is cancelled after it has matched gets half of the grace to finish, so that a
 * deadline which falls inside a short transfer does not lose the message.
 */
public final class Receive extends Request {
  enum Kind {
    RECEIVE,
    DISCARD,
    CLAIM
  }

  private final Matching matching;
  private final PostedQueue.Entry<Receive> posting = new PostedQueue.Entry<>(this);

  /** Its place among its source's receives. */
  private final Chain.Link<Receive> link = new Chain.Link<>(this);

  private Kind kind = Kind.RECEIVE;
  private @Nullable Exchange exchange;
  private @Nullable Inbound message;
  private @Nullable Claim claim;
  private boolean outOfPatience;

  /** Whether any of the five above has been set. Most receives leave nothing to clear. */
  private boolean eventful;

  Receive(Requests requests, Matching matching) {
    super(requests);
    this.matching = matching;
  }

  void become(Kind newKind) {
    kind = newKind;
    eventful = true;
  }

  boolean is(Kind wanted) {
    return kind == wanted;
  }

  void joinExchange(@Nullable Exchange whole) {
    exchange = whole;
    eventful = true;
  }

  void lookFor(@Nullable Source source, long tag) {
    concern(source == null ? null : source.connection, tag, 0);
  }

  void postIn(PostedQueue<Receive> posted, @Nullable Source source, long mask) {
    posted.add(posting, Source.keyOf(source), tag(), mask);
    if (source != null) {
      source.receives.add(link);
    }
  }

  /** Ends it, if it has not matched. */
  void unpost(Status status, String detail) {
    if (isPosted()) {
      matching.observer.unposted(id());
      end(status, Effect.NONE, detail);
    }
  }

  /** Takes a message that is all here. */
  void takeWhole(Source from, long tag, MemorySegment memory, long offset, int length) {
    concern(from.connection, tag, length);
    if (payload.copyIn(memory, offset, 0, Math.min(length, payload.length()))) {
      complete();
    } else {
      endLost(Effect.UNKNOWN);
    }
  }

  void takeClaim(Source from, Claim taken) {
    concern(from.connection, taken.tag(), taken.length());
    claim = taken;
    succeed();
  }

  void match(Source from, long tag, long length) {
    link.unlink();
    concern(from.connection, tag, length);
  }

  /** Waits for the rest of the message that it has matched. */
  void await(Source from, Inbound rest) {
    message = rest;
    eventful = true;
    from.receives.add(link);
  }

  /** Ends it with all that it has room for. */
  void complete() {
    end(length() > payload.length() ? Status.TRUNCATED : Status.DONE, Effect.COMPLETE, "");
  }

  @Override
  protected void onCancel(Status cause) {
    if (isPosted()) {
      unpost(cause, "");
    } else {
      hit(Probe.CANCEL_AFTER_MATCH);
      allow(graceNanos() / 2);
    }
  }

  @Override
  protected void onGraceOver() {
    if (outOfPatience) {
      super.onGraceOver();
    } else {
      outOfPatience = true;
      allow(graceNanos() - graceNanos() / 2);
      Objects.requireNonNull(message).stop();
    }
  }

  @Override
  protected void onEnded() {
    posting.remove();
    if (link.isLinked()) {
      link.unlink();
      Connection from = Objects.requireNonNull(connection());
      if (!from.isInService()) {
        // A close may have been waiting for it.
        from.markReady();
      }
    }
    if (exchange != null) {
      exchange.onReceived(this);
    }
  }

  @Override
  protected @Nullable Claim claimed() {
    return claim;
  }

  @Override
  protected String kind() {
    return kind.name().toLowerCase(Locale.ROOT);
  }

  @Override
  protected String particulars() {
    boolean masked = isPosted() && posting.mask() != Inbox.EXACT;
    String mask = masked ? " mask 0x" + Long.toHexString(posting.mask()) : "";
    return hasEnded() ? "" : " tag 0x" + Long.toHexString(tag()) + mask;
  }

  @Override
  protected String waitsFor() {
    return isPosted() ? "waits for a matching message" : "waits for the rest of its message";
  }

  @Override
  protected void clear() {
    super.clear();
    if (eventful) {
      eventful = false;
      kind = Kind.RECEIVE;
      exchange = null;
      message = null;
      claim = null;
      outOfPatience = false;
    }
  }

  private boolean isPosted() {
    return message == null && !hasEnded();
  }
}
