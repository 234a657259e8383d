package dev.twinwire.core.message;

import dev.twinwire.Completion;
import dev.twinwire.Effect;
import dev.twinwire.Settings;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.device.Sizing;
import dev.twinwire.core.flow.FlowControl;
import dev.twinwire.core.inspect.Observer;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.memory.Memory;
import dev.twinwire.core.memory.Payload;
import dev.twinwire.core.operation.Request;
import dev.twinwire.core.operation.RequestPool;
import dev.twinwire.core.operation.Requests;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.stats.Counter;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.transmit.Outbox;
import dev.twinwire.core.transmit.Packets;
import dev.twinwire.core.wire.PacketWriter;
import dev.twinwire.core.wire.Protocol;
import dev.twinwire.core.wire.Wire;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Starts a worker's sends, and ends the short ones within the call if nothing is in their way. Each
 * {@code send} returns the request's id, or {@link Worker#BUSY} at the limit.
 */
public final class Sender {
  final Sizing sizing;
  final Counters counters;
  final int eagerBytes;
  Observer observer = new Observer() {};

  private final Requests requests;
  private final RequestPool<Send> sends;
  private final RequestPool<Sent> sent;
  private final Memory memory;
  private final boolean coalescing;

  public Sender(
      Requests requests, Memory memory, Settings settings, Sizing sizing, Counters counters) {
    this.requests = requests;
    this.memory = memory;
    this.sizing = sizing;
    this.counters = counters;
    sends = new RequestPool<>(requests, owner -> new Send(owner, this));
    sent = new RequestPool<>(requests, Sent::new);
    eagerBytes = settings.eagerBytes();
    coalescing = settings.coalescing();
  }

  public void observe(Observer newObserver) {
    observer = newObserver;
  }

  /** For a call that has passed the door. */
  public long send(
      Outbox outbox,
      long tag,
      MemorySegment from,
      long offset,
      long length,
      Completion completion) {
    Block block = memory.check(from, offset, length, false);
    if (requests.isFull()) {
      return Worker.BUSY;
    }
    if (outbox.isClear()
        && mayGoWhole(outbox, length)
        && (outbox.packets.postInline(tag, from, offset, length)
            || joinOpenPacket(outbox, tag, from, offset, length))) {
      outbox.connection.flow.spendMessage(length);
      counters.add(Counter.BYTES_COPIED, length);
      outbox.connection.tally.onSent(1, length);
      long id = sent.startCounted(completion).to(outbox.connection, tag, length);
      observer.departed(id);
      return id;
    }
    Send send = sends.startCounted(completion);
    send.address(outbox, tag, length);
    send.payload.set(from, offset, length, block);
    return dispatch(send, outbox);
  }

  public long send(Outbox outbox, long tag, List<MemorySegment> parts, Completion completion) {
    Send send = sends.tryStart(parts, false, completion);
    if (send == null) {
      return Worker.BUSY;
    }
    send.address(outbox, tag, send.payload.length());
    return dispatch(send, outbox);
  }

  /** Starts the send of a call or a reply, which has no memory yet. It is never refused. */
  public Send startPart(Completion completion) {
    return sends.start(completion);
  }

  /** Writes the BEGIN of a stream's piece, which is a range of a write; false if that must wait. */
  public boolean announce(
      Outbox outbox, Exchange write, Payload whole, long from, long bytes, long position) {
    if (!reserveForMessage(outbox.packets, Wire.BEGIN_FRAME_BYTES)) {
      return false;
    }
    Send piece = sends.start(Completion.IGNORE);
    piece.payload.setLike(whole, from, bytes);
    piece.addressAsPart(write, outbox, Wire.STREAM, 0, position);
    outbox.add(piece);
    return piece.step();
  }

  public void onGrant(Connection from, long id, long length, long address, int key, int flags) {
    Send send = transfer(from, id);
    if (send != null) {
      send.onGrant(length, address, key, flags);
    }
  }

  public void onStop(Connection from, long id) {
    Send send = transfer(from, id);
    if (send != null) {
      send.stop(Status.WITHDRAWN);
    }
  }

  /** Sends a tagged message as one frame and ends it, if that can be done right now. */
  boolean trySendWhole(Send send, Outbox outbox) {
    long length = send.length();
    int frameBytes = Wire.ID_FRAME_BYTES + (int) length;
    Packets packets = outbox.packets;
    PacketWriter writer = packets.writer;
    if (!mayGoWhole(outbox, length)
        || !reserveForMessage(packets, frameBytes)
        || writer.room() < frameBytes) {
      return false;
    }
    if (!send.payload.copyOut(0, writer.memory(), writer.payloadOffset(), length)) {
      send.endLost(Effect.NONE);
      return true;
    }
    send.depart(outbox, length);
    outbox.connection.tally.onSent(0, length);
    writer.payloadFrame(Wire.MESSAGE, send.tag(), (int) length);
    send.succeed();
    return true;
  }

  boolean mayGoWhole(Outbox outbox, long length) {
    int room = outbox.packets.packetBytes() - Wire.PACKET_HEADER_BYTES - Wire.ID_FRAME_BYTES;
    FlowControl flow = outbox.connection.flow;
    return length <= Math.min(eagerBytes, room)
        && flow.mayBeginMessage()
        && flow.maySendEagerly(length);
  }

  boolean reserveForMessage(Packets packets, int frameBytes) {
    return coalescing ? packets.reserve(frameBytes, false) : packets.reserveAlone();
  }

  /** Adds a tagged message to a packet that waits for company, if there is one with room. */
  private boolean joinOpenPacket(
      Outbox outbox, long tag, MemorySegment from, long offset, long length) {
    Packets packets = outbox.packets;
    if (!coalescing
        || !packets.isOpen()
        || packets.queue.isLone()
        || packets.writer.room() < Wire.ID_FRAME_BYTES + length
        || !packets.addMessage(tag, from, offset, length)) {
      return false;
    }
    counters.hit(Probe.MESSAGES_COALESCED);
    packets.markData();
    outbox.connection.markReady();
    return true;
  }

  private long dispatch(Send send, Outbox outbox) {
    if (outbox.isClear() && trySendWhole(send, outbox)) {
      // Behind outstanding work, the packet stays open for the messages that follow.
      if (!outbox.packets.queue.isLone() || !outbox.packets.flush()) {
        outbox.connection.markReady();
      }
      return send.id();
    }
    return outbox.submit(send);
  }

  /** Returns the transfer that a peer's frame names; null if it has ended. */
  private @Nullable Send transfer(Connection from, long id) {
    Request request = requests.namedByPeer(id);
    Protocol.require(
        request == null
            || (request instanceof Send send
                && from.equals(send.connection())
                && send.isAnnounced()),
        "it named a transfer that it was never told of");
    return (Send) request;
  }
}
