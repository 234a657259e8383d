package dev.twinwire.core.engine;

import static dev.twinwire.core.wire.Protocol.require;

import dev.twinwire.Status;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.stats.Counter;
import dev.twinwire.core.wire.FrameSink;
import dev.twinwire.core.wire.Greeting;
import dev.twinwire.core.wire.MalformedException;
import dev.twinwire.core.wire.PacketReader;
import dev.twinwire.core.wire.Wire;
import dev.twinwire.spi.WorkCompletion;
import java.lang.foreign.MemorySegment;

/** Takes a connection's packets, checks that each frame is legal now, and passes it on. */
final class Arrivals implements FrameSink {
  private final Engine engine;
  private final Connection connection;
  private int nextSequence;

  /** Set when nothing more that this peer says can matter. */
  private boolean deaf;

  Arrivals(Engine engine, Connection connection) {
    this.engine = engine;
    this.connection = connection;
  }

  void start(Greeting peer) {
    nextSequence = peer.firstSequence();
  }

  /** Returns the sequence number of the first packet that has not arrived. */
  int nextSequence() {
    return nextSequence;
  }

  void stopListening() {
    deaf = true;
  }

  void onPacket(Block buffer, WorkCompletion completion) {
    if (deaf) {
      return;
    }
    try {
      require(
          !completion.hasImmediate() && completion.length() <= buffer.length(),
          "it sent something that is no packet");
      connection.handshake.onPacket();
      PacketReader.read(buffer.memory(), buffer.offset(), completion.length(), this);
    } catch (MalformedException e) {
      deaf = true;
      connection.lifecycle.fail(
          Status.PEER_FAILED, "the peer broke the protocol: " + e.getMessage());
    }
  }

  @Override
  public void onHeader(
      boolean creditsOnly, int packetCredits, int messageCredits, int byteCredits, int sequence) {
    require(sequence == nextSequence, "a packet is out of order");
    nextSequence++;
    connection.flow.onPacket(creditsOnly, packetCredits, messageCredits, byteCredits);
  }

  @Override
  public void onMessage(long tag, MemorySegment memory, long offset, int length) {
    requireWelcomed();
    connection.flow.admitMessage(length);
    engine.counters.add(Counter.MESSAGES_RECEIVED, 1);
    if (connection.closing.isAskedFor()) {
      connection.flow.releaseMessage(length);
    } else {
      engine.matching.onWhole(connection, tag, memory, offset, length);
    }
  }

  @Override
  public void onBegin(long id, long tag, long length, int code, int channel, boolean eager) {
    requireWelcomed();
    require(connection.transfers.get(id) == null, "it began a transfer twice");
    if (channel == Wire.REPLY) {
      require(connection.repliesDue > 0, "it replied to no call");
      PendingCall.checkReply(code, length);
      connection.repliesDue--;
    } else {
      connection.flow.admitMessage(eager ? length : 0);
      if (!eager && length <= engine.settings.eagerBytes()) {
        connection.flow.grow();
      }
    }
    engine.counters.add(Counter.MESSAGES_RECEIVED, 1);
    Inbound message = engine.matching.open(connection, channel, tag, length, eager);
    message.code = code;
    message.track(id);
    if (channel == Wire.REPLY) {
      PendingCall.onReply(engine, message);
    } else if (channel == Wire.CALL) {
      engine.calls.onCall(message);
    } else if (connection.closing.isAskedFor()) {
      message.drop();
    } else {
      engine.matching.onBegin(message);
    }
  }

  @Override
  public void onData(long id, MemorySegment memory, long offset, int length) {
    transfer(id).onData(memory, offset, length);
  }

  @Override
  public void onServed(long id) {
    transfer(id).onServed();
  }

  @Override
  public void onAbort(long id) {
    requireWelcomed();
    // It may have crossed our discard or stop.
    Inbound message = connection.transfers.get(id);
    if (message != null) {
      message.lose(Status.WITHDRAWN, "the sender withdrew the message");
      engine.calls.admit(connection);
    }
  }

  @Override
  public void onGrant(long id, long length, long address, int key, int flags) {
    requireWelcomed();
    connection.sender.onGrant(id, length, address, key, flags);
  }

  @Override
  public void onStop(long id) {
    requireWelcomed();
    connection.sender.onStop(id);
  }

  @Override
  public void onHello(boolean last, MemorySegment token) {
    connection.handshake.onHello(last, token);
  }

  @Override
  public void onWelcome() {
    connection.handshake.onWelcome();
  }

  @Override
  public void onRefuse(String reason) {
    connection.handshake.onRefuse(reason);
    deaf = true;
  }

  @Override
  public void onClose(int sequence) {
    requireWelcomed();
    connection.lifecycle.onGoodbye(sequence);
    deaf = true;
  }

  private Inbound transfer(long id) {
    requireWelcomed();
    Inbound message = connection.transfers.get(id);
    if (message == null) {
      throw new MalformedException("it continued a transfer that it never began");
    }
    return message;
  }

  private void requireWelcomed() {
    require(
        connection.handshake.isDone() && !deaf,
        "it spoke before the handshake or after its goodbye");
  }
}
