package dev.twinwire.core.call;

import dev.twinwire.Completion;
import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.message.Inbound;
import dev.twinwire.core.transmit.Outbox;
import dev.twinwire.core.util.Chain;
import java.lang.foreign.MemorySegment;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One connection's calls from its peer, up to their handlers.
 *
 * <p>A call waits like an unexpected message, holding its sender's credits, until it has room, a
 * place among the open calls and memory. Small and large calls wait in lines of their own, which
 * take turns. Small calls reach their handlers in order, whichever body arrives first.
 */
public final class Callee {
  final Outbox outbox;
  final Connection connection;

  /** Those that count against {@code maxOpenCalls}. */
  final Chain<ServedCall> open = new Chain<>();

  /** Small calls whose own body, or an earlier one's, is on its way. */
  final Chain<ServedCall> arriving = new Chain<>();

  private final Calls calls;
  private final Line small;
  private final Line large;

  /** Those that wait for their handlers. Each has caused one {@link #turn}. */
  private final Chain<ServedCall> ready = new Chain<>();

  private final Completion turn = _ -> serveNext();
  private long arrivals;
  private boolean largeWentLast;
  private long roundServed;

  public Callee(Calls calls, Outbox outbox) {
    this.calls = calls;
    this.outbox = outbox;
    connection = outbox.connection;
    arrivals = connection.origin;
    small = new Line(calls.smallCalls.new Share(connection::markReady), calls.kept, this::admit);
    large = new Line(calls.largeCalls.new Share(connection::markReady), calls.kept, this::admit);
  }

  public void onCall(Inbound message) {
    message.number(arrivals++);
    message.waitIn((calls.isSmall(message.length()) ? small : large).waiting);
    admit();
  }

  /** Handles the caller's word that it gave a call up, which may have crossed the answer. */
  public void onCancel(long callerId) {
    for (var link = open.firstLink(); link != null; link = link.next()) {
      if (link.owner().callerId() == callerId) {
        link.owner().onCallerGaveUp();
        return;
      }
    }
    if (dropWaiting(small, callerId) || dropWaiting(large, callerId)) {
      calls.counters.hit(Probe.CALL_CANCELLED_WHILE_WAITING);
      admit();
    }
  }

  public int openCalls() {
    return open.size();
  }

  public boolean hasWaiting() {
    return !small.waiting.isEmpty() || !large.waiting.isEmpty();
  }

  /** Admits as many waiting calls as can be. */
  public void admit() {
    boolean more = true;
    while (more) {
      more = admitNext();
    }
  }

  /** Returns whether a call that may have arrived whole waits for nothing but its memory. */
  public boolean awaitsMemory() {
    return small.awaitsOnlyMemory() || large.awaitsOnlyMemory();
  }

  public void onConnectionLost() {
    small.waiting.toList().forEach(Inbound::drop);
    large.waiting.toList().forEach(Inbound::drop);
    admit();
    open.toList().forEach(ServedCall::onConnectionLost);
  }

  /** Says which calls wait to be admitted. */
  public Stream<String> describe() {
    String from = " calls from " + connection;
    if (hasWaiting() && isFull()) {
      int count = small.waiting.size() + large.waiting.size();
      return Stream.of(count + from + " wait for one of its open calls; see Settings.maxOpenCalls");
    }
    return Stream.of(small, large)
        .filter(line -> !line.waiting.isEmpty())
        .map(line -> line.describe((line.equals(small) ? "small" : "large") + from));
  }

  long roomAhead() {
    return small.loan.bytes() + large.loan.bytes();
  }

  /** Queues the small calls that have their bodies, up to the first that has not. */
  void passOnArrived() {
    for (ServedCall call = arriving.first();
        call != null && call.hasArrived();
        call = arriving.first()) {
      call.queueLink.unlink();
      passOn(call);
    }
  }

  void passOn(ServedCall call) {
    ready.add(call.queueLink);
    calls.requests.notice(turn);
  }

  void onPlaceFreed() {
    if (hasWaiting()) {
      connection.markReady();
    }
  }

  /** In an overload a connection gets one turn in a round, so nobody waits for all of its calls. */
  private void serveNext() {
    ServedCall call = ready.first();
    if (call == null) {
      return;
    }
    if (calls.requests.isOverloaded() && roundServed == calls.requests.round()) {
      calls.requests.notice(turn);
    } else {
      roundServed = calls.requests.round();
      call.queueLink.unlink();
      call.serve();
    }
  }

  private boolean isFull() {
    return open.size() >= calls.settings.maxOpenCalls();
  }

  private boolean admitNext() {
    // Room comes before a place, or a call that waits for room would lose its turn to each small
    // one.
    Inbound nextSmall = withRoom(small);
    Inbound nextLarge = withRoom(large);
    if (isFull()) {
      return false;
    }
    if (nextSmall != null
        && nextLarge != null
        && !largeWentLast
        && nextLarge.serial() < nextSmall.serial()) {
      return admit(large, nextLarge) || admit(small, nextSmall);
    }
    return (nextSmall != null && admit(small, nextSmall))
        || (nextLarge != null && admit(large, nextLarge));
  }

  private @Nullable Inbound withRoom(Line line) {
    Inbound first = line.first();
    if (first == null || (connection.isEnding() && !first.isEager())) {
      return null;
    }
    boolean needsNone = line.equals(large) && refusal(first) != null;
    return line.hasRoom(needsNone ? 0 : calls.roomFor(first)) ? first : null;
  }

  /** Returns false if it has to wait for memory. */
  private boolean admit(Line line, Inbound message) {
    Calls.Handler handler = calls.handler(message.code());
    String refusal = refusal(message);
    if (handler != null && refusal == null) {
      if (!handler.lent() && !line.askForMemory(message.length())) {
        return false;
      }
      MemorySegment kept = line.takeMemory();
      ServedCall call = calls.newCall(handler.lent());
      if (call.takeMemory(message.length(), kept)) {
        largeWentLast = line.equals(large);
        call.open(this, message, line.loan);
        call.receive(message, handler.code());
        return true;
      }
      refusal = "the peer has no memory for a body of " + message.length() + " bytes";
    }
    ServedCall call = calls.newCall(false);
    call.open(this, message, line.loan);
    call.refuse(String.valueOf(refusal));
    message.discard();
    return true;
  }

  private @Nullable String refusal(Inbound message) {
    long most = calls.settings.maxCallBytes();
    if (connection.isCloseAskedFor()) {
      return "the peer is closing the connection";
    } else if (calls.handler(message.code()) == null) {
      return "the peer has no handler " + message.code();
    } else if (message.length() > most) {
      return "a body of "
          + message.length()
          + " bytes is over the peer's Settings.maxCallBytes of "
          + most;
    }
    return null;
  }

  private static boolean dropWaiting(Line line, long callerId) {
    for (var link = line.waiting.firstLink(); link != null; link = link.next()) {
      if (link.owner().tag() == callerId) {
        link.owner().drop();
        return true;
      }
    }
    return false;
  }
}
