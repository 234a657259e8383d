package dev.twinwire.core.engine;

import static dev.twinwire.core.wire.Protocol.require;

import dev.twinwire.Status;
import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.device.ReceiveRing;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.message.Inbound;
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
  private final Session session;
  private final Connection connection;

  Arrivals(Engine engine, Session session, Connection connection) {
    this.engine = engine;
    this.session = session;
    this.connection = connection;
  }

  void onPacket(ReceiveRing.Buffer buffer, WorkCompletion completion) {
    if (!connection.isListening()) {
      return;
    }
    try {
      require(
          !completion.hasImmediate() && completion.length() <= buffer.length,
          "it sent something that is no packet");
      require(connection.peer() != null, "it spoke before it was connected");
      PacketReader.read(buffer.memory, buffer.offset, completion.length(), this);
    } catch (MalformedException e) {
      connection.stopListening();
      session.fail(Status.PEER_FAILED, "the peer broke the protocol: " + e.getMessage());
    }
  }

  @Override
  public void onHeader(
      boolean creditsOnly, int packetCredits, int messageCredits, int byteCredits, int sequence) {
    connection.onPacket(sequence);
    connection.flow.onPacket(creditsOnly, packetCredits, messageCredits, byteCredits);
  }

  @Override
  public void onMessage(long tag, MemorySegment memory, long offset, int length) {
    requireWelcomed();
    connection.flow.admitMessage(length);
    connection.tally.onReceived(1, length);
    if (connection.isCloseAskedFor()) {
      connection.flow.releaseMessage(length);
    } else {
      engine.matching.onWhole(session.source, tag, memory, offset, length);
    }
  }

  @Override
  public void onBegin(long id, long tag, long length, int code, int channel, boolean eager) {
    requireWelcomed();
    require(session.source.transfer(id) == null, "it began a transfer twice");
    if (channel == Wire.STREAM) {
      onPiece(id, tag, length, eager);
      return;
    }
    if (channel == Wire.REPLY) {
      session.caller.admitReply(code, length, eager);
    } else {
      connection.flow.admitMessage(eager ? length : 0);
      if (!eager && length <= engine.settings.eagerBytes()) {
        connection.flow.grow();
      }
    }
    connection.tally.onReceived(1, 0);
    Inbound message = engine.matching.open(session.source, channel, tag, length, eager);
    message.track(id, code);
    if (channel == Wire.REPLY) {
      session.caller.onReply(message);
    } else if (channel == Wire.CALL) {
      session.callee.onCall(message);
    } else if (connection.isCloseAskedFor()) {
      message.drop();
    } else {
      engine.matching.onBegin(message);
    }
  }

  private void onPiece(long id, long position, long length, boolean eager) {
    requireStreams();
    session.inflow.admitPiece(position, length, eager);
    Inbound piece = engine.matching.open(session.source, Wire.STREAM, position, length, false);
    piece.track(id, 0);
    session.inflow.onPiece(piece);
  }

  @Override
  public void onStreamData(long position, MemorySegment memory, long offset, int length) {
    requireStreams();
    session.inflow.onBytes(position, memory, offset, length);
  }

  @Override
  public void onStreamEnd(long position) {
    requireStreams();
    session.inflow.onEnd(position);
  }

  @Override
  public void onStreamCredit(long bytes) {
    requireStreams();
    session.outflow.onCredit(bytes);
  }

  @Override
  public void onData(long id, MemorySegment memory, long offset, int length) {
    transfer(id).onData(memory, offset, length);
    connection.tally.onReceived(0, length);
  }

  @Override
  public void onServed(long id) {
    transfer(id).onServed();
  }

  @Override
  public void onAbort(long id) {
    requireWelcomed();
    // It may have crossed our discard or stop.
    Inbound message = session.source.transfer(id);
    if (message != null) {
      message.lose(Status.WITHDRAWN, "the sender withdrew the message");
      session.callee.admit();
      session.caller.admit();
    }
  }

  @Override
  public void onGrant(long id, long length, long address, int key, int flags) {
    requireWelcomed();
    engine.sender.onGrant(connection, id, length, address, key, flags);
  }

  @Override
  public void onStop(long id) {
    requireWelcomed();
    engine.sender.onStop(connection, id);
  }

  @Override
  public void onCancel(long callId) {
    requireWelcomed();
    session.callee.onCancel(callId);
  }

  @Override
  public void onHello(boolean last, MemorySegment token) {
    session.handshake.onHello(last, token);
  }

  @Override
  public void onWelcome() {
    session.handshake.onWelcome();
    session.inflow.advance();
  }

  @Override
  public void onRefuse(String reason) {
    session.handshake.onRefuse(reason);
  }

  @Override
  public void onClose(int sequence) {
    requireWelcomed();
    if (connection.isCloseAskedFor()) {
      engine.counters.hit(Probe.SIMULTANEOUS_CLOSE);
    }
    session.lifecycle.onGoodbye(sequence);
  }

  private Inbound transfer(long id) {
    requireWelcomed();
    Inbound message = session.source.transfer(id);
    if (message == null) {
      throw new MalformedException("it continued a transfer that it never began");
    }
    return message;
  }

  private void requireStreams() {
    requireWelcomed();
    require(connection.peerHas(Greeting.STREAMS), "it used a stream, which it had not offered");
  }

  private void requireWelcomed() {
    require(
        connection.isHandshakeDone() && connection.isListening(),
        "it spoke before the handshake or after its goodbye");
  }
}
