package dev.twinwire.core.message;

import dev.twinwire.Status;
import dev.twinwire.core.cache.Use;
import dev.twinwire.core.flow.FlowControl;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.memory.Lease;
import dev.twinwire.core.operation.Requests;
import dev.twinwire.core.transmit.Outbox;
import dev.twinwire.core.transmit.Outgoing;
import dev.twinwire.core.transmit.Packets;
import dev.twinwire.core.wire.PacketWriter;
import dev.twinwire.core.wire.Protocol;
import dev.twinwire.core.wire.Wire;
import org.jspecify.annotations.Nullable;

/**
 * The sending half of one message, call or reply.
 *
 * <p>A short message is one frame, which the {@link Sender} writes. A longer eager one is a BEGIN
 * and its DATA. Any other sends only its BEGIN, and serves the receiver's grants, by writes or by
 * DATA. A send never gives out a key, so it pins nothing until it is matched, and can withdraw
 * without waiting for its peer.
 */
public final class Send extends Outgoing {
  /** Less room than this is not worth a DATA frame, unless it is the last. */
  private static final int SMALLEST_FRAGMENT = 64;

  private final Sender sender;
  private @Nullable Exchange exchange;
  private int channel = Wire.TAGGED;
  private int code;
  private boolean eager;

  /** The current grant: its flags, and up to where it lets the bytes go. */
  private int grant;

  private long limit;

  /** The remote address of position 0. */
  private long remoteAddress;

  private int remoteKey;

  Send(Requests requests, Sender sender) {
    super(requests);
    this.sender = sender;
  }

  void address(Outbox outbox, long tag, long length) {
    concern(outbox.connection, tag, length);
  }

  /** Makes it a call, a reply, or a piece of a stream. */
  public void addressAsPart(Exchange whole, Outbox outbox, int itsChannel, int itsCode, long tag) {
    exchange = whole;
    channel = itsChannel;
    code = itsCode;
    concern(outbox.connection, tag, payload.length());
  }

  /** Returns whether the peer can know its id. */
  boolean isAnnounced() {
    return phase() != Phase.QUEUED;
  }

  void onGrant(long bytes, long address, int key, int flags) {
    if (isGivenUp()) {
      return;
    }
    Protocol.require(
        phase() == Phase.AWAITING_PEER && bytes <= length() - position(),
        "it granted what was not asked for");
    if (bytes == 0) {
      finish();
      return;
    }
    grant = flags;
    limit = position() + bytes;
    remoteAddress = address - position();
    remoteKey = key;
    resume();
  }

  /** Withdraws it, unless its last frame is already written. */
  @Override
  public void stop(Status cause) {
    if (phase() == Phase.FINISHING) {
      return;
    }
    if (isAnnounced()) {
      // It leaves after the writes already posted, so the receiver may take it as their end.
      outbox().packets.control.add(Wire.ABORT, id());
      outbox().connection.markReady();
    }
    if (position() > 0) {
      hit(Probe.SEND_WITHDRAWN_IN_MID_TRANSFER);
    }
    giveUp(cause);
  }

  @Override
  protected boolean step() {
    Outbox outbox = outbox();
    Packets packets = outbox.packets;
    if (phase() == Phase.QUEUED) {
      if (channel != Wire.TAGGED || !sender.mayGoWhole(outbox, length())) {
        return begin(packets);
      }
      // It waits for a packet with room, and is cut up only if that is the endpoint's small
      // reserve.
      return sender.reserveForMessage(packets, Wire.ID_FRAME_BYTES + (int) length())
          && (sender.trySendWhole(this, outbox) || begin(packets));
    }
    if (position() == limit) {
      return confirm(packets);
    }
    return (grant & Wire.DIRECT) != 0 ? write() : stream(packets);
  }

  @Override
  protected Lane lane() {
    return switch (channel) {
      case Wire.REPLY -> Lane.REPLIES;
      case Wire.STREAM -> Lane.NONE; // It is announced in the turn of its write.
      default -> Lane.MESSAGES;
    };
  }

  @Override
  protected boolean isConfirmedByPacket() {
    return true;
  }

  @Override
  protected boolean mayHaveHappened() {
    // No receive succeeds before the sender's last frame.
    return phase() == Phase.FINISHING && !isGivenUp();
  }

  @Override
  protected void onEnded() {
    super.onEnded();
    if (position() > 0) {
      outbox().connection.tally.onSent(0, position());
    }
    if (exchange != null) {
      exchange.onSent(this);
    }
  }

  @Override
  protected boolean isUsersOwn() {
    return super.isUsersOwn() || (channel == Wire.REPLY && code == Wire.REPLY_DONE);
  }

  @Override
  protected String kind() {
    return "send";
  }

  @Override
  protected String particulars() {
    return channel == Wire.TAGGED ? " tag 0x" + Long.toHexString(tag()) : "";
  }

  @Override
  protected void clear() {
    super.clear();
    exchange = null;
    channel = Wire.TAGGED;
    code = 0;
    eager = false;
    grant = 0;
    limit = 0;
    remoteAddress = 0;
    remoteKey = 0;
  }

  /** Accounts for it as its first frame is about to be written. */
  void depart(Outbox outbox, long eagerLength) {
    if (Wire.costsCredits(channel)) {
      outbox.connection.flow.spendMessage(eagerLength);
    }
    if (exchange == null) {
      sender.observer.departed(id());
    } else {
      exchange.onBegun();
    }
    if (!outbox.packets.writer.isEmpty()) {
      hit(Probe.MESSAGES_COALESCED);
    }
    outbox.connection.tally.onSent(channel == Wire.STREAM ? 0 : 1, 0);
    outbox.packets.markData();
  }

  private boolean begin(Packets packets) {
    FlowControl flow = outbox().connection.flow;
    boolean budgeted = Wire.costsCredits(channel);
    if ((budgeted && !flow.mayBeginMessage())
        || !sender.reserveForMessage(packets, Wire.BEGIN_FRAME_BYTES)) {
      return false;
    }
    long length = length();
    eager =
        channel != Wire.STREAM
            && length <= sender.eagerBytes
            && (!budgeted || flow.maySendEagerly(length));
    depart(outbox(), eager ? length : 0);
    packets.writer.begin(id(), tag(), length, code, channel, eager);
    if (eager) {
      // It keeps the head of its lane, so that eager messages arrive one after the other.
      startMoving();
      grant = Wire.LAST;
      limit = length;
      finishIfEagerAndSent();
    } else {
      awaitPeer();
    }
    return true;
  }

  /** Sends the next bytes as a DATA frame, gathered by the device if that is worth it. */
  private boolean stream(Packets packets) {
    long left = limit - position();
    if (!packets.reserveForFragment(
        Wire.ID_FRAME_BYTES + (int) Math.min(left, SMALLEST_FRAGMENT))) {
      return false;
    }
    boolean copy = eager || sender.sizing.maxScatter() < 2 || length() <= sender.sizing.copyBytes();
    long run = copy ? Lease.COPY : payload.lease.map(position(), limit, Use.SOURCE);
    if (run == Lease.WAIT) {
      return false;
    }
    PacketWriter writer = packets.writer;
    if (run == Lease.COPY) {
      int bytes = (int) Math.min(left, writer.room() - Wire.ID_FRAME_BYTES);
      if (!payload.copyOut(position(), writer.memory(), writer.payloadOffset(), bytes)) {
        stop(Status.MEMORY_LOST);
        return true;
      }
      writer.payloadFrame(Wire.DATA, id(), bytes);
      advance(bytes);
      packets.markData();
      finishIfEagerAndSent();
    } else {
      int bytes =
          (int) Math.min(run, packets.packetBytes() - writer.length() - Wire.ID_FRAME_BYTES);
      writer.payloadHeader(Wire.DATA, id(), bytes);
      packets.appendByDevice(this, bytes);
      packets.flush();
    }
    return true;
  }

  private boolean write() {
    Move move = move(false, limit, remoteAddress + position(), remoteKey, Long.MAX_VALUE);
    if (move == Move.MEMORY_LOST) {
      stop(Status.MEMORY_LOST);
    }
    return move != Move.BLOCKED;
  }

  /** Tells the receiver that a grant's bytes are all there. */
  private boolean confirm(Packets packets) {
    if (payload.lease.isInUse()) {
      // A user's arena may close before the device has read it. That must not end in a success.
      settle();
    } else if (!payload.lease.isIntact()) {
      stop(Status.MEMORY_LOST);
    } else if (!packets.reserve(Wire.ID_FRAME_BYTES, false)) {
      return false;
    } else {
      packets.writer.idFrame(Wire.SERVED, id());
      packets.markData();
      awaitPeer();
      if ((grant & Wire.LAST) != 0) {
        finish();
      }
    }
    return true;
  }

  private void finishIfEagerAndSent() {
    if (eager && position() == length()) {
      finish();
    }
  }
}
