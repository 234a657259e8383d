package dev.twinwire.core.call;

import dev.twinwire.Completion;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.memory.Payload;
import dev.twinwire.core.message.Inbound;
import dev.twinwire.core.message.Send;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.transmit.Outbox;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.util.Timers;
import dev.twinwire.core.wire.Greeting;
import dev.twinwire.core.wire.Protocol;
import dev.twinwire.core.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One connection's calls to its peer. Each {@code call} returns the request's id, or {@link
 * Worker#BUSY}.
 *
 * <p>A reply for which the caller brought no memory waits for some. An announced one waits for room
 * first. An eager one is coming anyway, so while it waits the peer gets no credits to send more.
 */
public final class Caller {
  private final Calls calls;
  private final Outbox outbox;
  private final Connection connection;
  private final Chain<PendingCall> pending = new Chain<>();
  private final Line eager;
  private final Line announced;

  /**
   * Tells a peer whose reply waits for room that this worker is not frozen; see {@link Watchdog}.
   */
  private Timers.@Nullable Timer reassurance;

  /** How many of our calls the peer may still reply to. */
  private long repliesDue;

  private int sending;

  public Caller(Calls calls, Outbox outbox) {
    this.calls = calls;
    this.outbox = outbox;
    connection = outbox.connection;
    eager = new Line(calls.replies.new Share(connection::markReady), calls.kept, this::onMemory);
    announced =
        new Line(calls.replies.new Share(connection::markReady), calls.kept, this::onMemory);
  }

  public int size() {
    return pending.size();
  }

  /** Returns how many of its calls have left the outbox, which counts the others. */
  public int sent() {
    return pending.size() - sending;
  }

  /** With no memory for the reply, that gets its own. */
  public long call(
      int handlerId, MemorySegment body, @Nullable MemorySegment reply, Completion completion) {
    Block block = calls.memory.check(body, 0, body.byteSize(), false);
    PendingCall call =
        reply == null
            ? calls.pendingCalls.tryStart(completion)
            : calls.pendingCalls.tryStart(reply, 0, reply.byteSize(), true, completion);
    if (call == null) {
      return Worker.BUSY;
    }
    Send send = calls.sender.startPart(Completion.IGNORE);
    send.payload.set(body, 0, body.byteSize(), block);
    return start(call, reply != null, send, handlerId);
  }

  public long call(
      int handlerId, List<MemorySegment> body, List<MemorySegment> reply, Completion completion) {
    List<Payload.Part> parts = calls.memory.check(body, false);
    PendingCall call = calls.pendingCalls.tryStart(reply, true, completion);
    if (call == null) {
      return Worker.BUSY;
    }
    Send send = calls.sender.startPart(Completion.IGNORE);
    send.payload.set(parts);
    return start(call, true, send, handlerId);
  }

  /** Checks a reply's header. Our own calls bound the replies, so they need no credits. */
  public void admitReply(int code, long length, boolean isEager) {
    Protocol.require(repliesDue > 0, "it replied to no call");
    boolean known =
        switch (code) {
          case Wire.REPLY_DONE -> !isEager || length <= Wire.LONGEST_EAGER_BYTES;
          case Wire.REPLY_ERROR, Wire.REPLY_REFUSED -> length <= Wire.LONGEST_ERROR_BYTES;
          case Wire.REPLY_CODED ->
              length >= Integer.BYTES && length <= Integer.BYTES + Wire.LONGEST_ERROR_BYTES;
          default -> false;
        };
    Protocol.require(known, "its reply is of no known kind");
    repliesDue--;
  }

  /** Takes a reply that begins to arrive. */
  public void onReply(Inbound reply) {
    if (!(calls.requests.namedByPeer(reply.tag()) instanceof PendingCall call
        && connection.equals(call.connection())
        && call.awaitsReply())) {
      reply.discard();
    } else if (call.onReply(reply)) {
      reply.claim();
      reply.waitIn((reply.isEager() ? eager : announced).waiting);
      admit();
    }
  }

  public boolean hasWaiting() {
    return !eager.waiting.isEmpty() || !announced.waiting.isEmpty();
  }

  /** Receives as many waiting replies as can be. */
  public void admit() {
    admit(eager);
    admit(announced);
    connection.flow.pause(!eager.waiting.isEmpty());
    if (!announced.waiting.isEmpty() && reassurance == null) {
      reassurance = calls.timers.newRoutine(this::reassure);
      reassurance.start(calls.settings.keepaliveInterval().toNanos());
    }
  }

  /** Returns whether a reply that may have arrived whole waits for nothing but its memory. */
  public boolean awaitsMemory() {
    return eager.awaitsOnlyMemory();
  }

  /** Ends its calls, once their sends and receives have ended with the connection. */
  public void failAll(Status status, String detail) {
    pending.toList().forEach(call -> call.onConnectionLost(status, detail));
    admit();
  }

  long roomAhead() {
    return announced.loan.bytes();
  }

  void onCallSent() {
    sending--;
  }

  void onCallBegun() {
    repliesDue++;
  }

  /** Lets go of what was got for a reply that no longer waits, and admits the next. */
  void onReplyDropped() {
    eager.first();
    announced.first();
    connection.flow.pause(!eager.waiting.isEmpty());
    connection.markReady();
  }

  /** Tells the peer that nobody waits for the answer to a call which it has. */
  void onCallGivenUp(long id) {
    if (connection.isOpen() && connection.peerHas(Greeting.CANCELS)) {
      outbox.packets.control.add(Wire.CANCEL, id);
    }
  }

  private long start(PendingCall call, boolean hasMemory, Send body, int handlerId) {
    pending.add(call.link);
    sending++;
    call.send(this, hasMemory, body, outbox, handlerId);
    return call.id();
  }

  private void admit(Line line) {
    for (Inbound reply = line.first(); reply != null; reply = line.first()) {
      PendingCall call = (PendingCall) Objects.requireNonNull(calls.requests.pending(reply.tag()));
      if (reply.code() != Wire.REPLY_DONE || reply.isLost()) {
        call.receiveText();
      } else if ((reply.isEager() || (!connection.isEnding() && line.hasRoom(reply.length())))
          && line.askForMemory(reply.length())) {
        call.receiveToKeep(line.takeMemory(), reply.isEager() ? null : line.loan);
      } else {
        return;
      }
    }
  }

  private void onMemory() {
    if (hasWaiting()) {
      admit();
      connection.markReady();
    }
  }

  private void reassure() {
    if (announced.waiting.isEmpty()) {
      reassurance = null;
    } else {
      outbox.packets.giveSignOfLife();
      connection.markReady();
      Objects.requireNonNull(reassurance).start(calls.settings.keepaliveInterval().toNanos());
    }
  }
}
