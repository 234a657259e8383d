package dev.twinwire.core.call;

import dev.twinwire.Completion;
import dev.twinwire.Settings;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import dev.twinwire.core.message.Inbound;
import dev.twinwire.core.message.Sender;
import dev.twinwire.core.operation.Requests;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.transmit.Outbox;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.wire.Protocol;
import dev.twinwire.core.wire.Wire;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** One connection's calls to its peer. */
public final class Caller {
  static final int LONGEST_ERROR_BYTES = 4096;

  private final Outbox outbox;
  private final Requests requests;
  private final Sender sender;
  private final long maxCallBytes;
  private final Chain<PendingCall> pending = new Chain<>();

  /** How many of our calls the peer may still reply to. */
  private long repliesDue;

  private int sending;

  public Caller(Outbox outbox, Requests requests, Sender sender, Settings settings) {
    this.outbox = outbox;
    this.requests = requests;
    this.sender = sender;
    maxCallBytes = settings.maxCallBytes();
  }

  public int size() {
    return pending.size();
  }

  /** Returns how many of its calls have left the outbox, which counts the others. */
  public int sent() {
    return pending.size() - sending;
  }

  /** Starts a call that has been checked, and returns its id or {@link Worker#BUSY}. */
  public long call(
      int handlerId, MemorySegment body, @Nullable Block block, Completion completion) {
    if (requests.isFull()) {
      return Worker.BUSY;
    }
    PendingCall call = requests.startCounted(new PendingCall(requests, this), completion);
    pending.add(call.link);
    sending++;
    call.send(sender.startPart(body, block, Completion.IGNORE), outbox, handlerId);
    return call.id();
  }

  /** Checks a reply's header. A reply is never kept waiting, so it needs no credits. */
  public void admitReply(int code, long length) {
    Protocol.require(repliesDue > 0, "it replied to no call");
    boolean error = code == Wire.REPLY_ERROR || code == Wire.REPLY_REFUSED;
    Protocol.require(
        code == Wire.REPLY_DONE || (error && length <= LONGEST_ERROR_BYTES),
        "its reply is of no known kind");
    repliesDue--;
  }

  /** Takes a reply that begins to arrive. */
  public void onReply(Inbound reply) {
    if (requests.namedByPeer(reply.tag()) instanceof PendingCall call
        && outbox.connection.equals(call.connection())
        && call.awaitsReply()) {
      call.receive(reply, maxCallBytes);
    } else {
      reply.discard();
    }
  }

  /** Ends its calls, once their sends and receives have ended with the connection. */
  public void failAll(Status status, String detail) {
    pending.toList().forEach(call -> call.onConnectionLost(status, detail));
  }

  void onCallSent() {
    sending--;
  }

  void onCallBegun() {
    repliesDue++;
  }
}
