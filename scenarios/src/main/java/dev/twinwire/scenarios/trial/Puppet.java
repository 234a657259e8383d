package dev.twinwire.scenarios.trial;

import dev.twinwire.scenarios.conformance.Check;
import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.tcp.pipe.Listener;
import dev.twinwire.tcp.pipe.Pipe;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Objects;
import java.util.Queue;

/** A peer that is played by hand, over a bare socket. It sends what it is given, and no more. */
final class Puppet {
  private static final String PREAMBLE = "TWINTCP\1";

  /** Whether it takes bytes from its socket. */
  boolean reading = true;

  private final Bench bench;
  private final Pipe pipe;
  private final Queue<ByteBuffer> output = new ArrayDeque<>();
  private final Queue<WireFrame> frames = new ArrayDeque<>();
  private ByteBuffer input = ByteBuffer.allocate(64);
  private boolean greeted;
  private boolean ended;
  private boolean reset;
  private long bytesRead;
  private int acknowledged;
  private int loneAcknowledgements;

  private Puppet(Bench bench, Pipe pipe) {
    this.bench = bench;
    this.pipe = pipe;
  }

  static byte[] preamble() {
    return PREAMBLE.getBytes(StandardCharsets.US_ASCII);
  }

  /** Opens a socket to a device's listener, and says nothing yet. */
  static Puppet dial(Bench bench, Acceptor acceptor) {
    try {
      return bench.add(new Puppet(bench, bench.sockets.dial(acceptor.address())));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Has a queue pair connect to a new puppet, which says nothing yet. */
  static Puppet dialedBy(Bench bench, Nic nic, QueuePair queuePair, byte[] privateData) {
    try {
      Listener listener = bench.sockets.listen(0, 1);
      queuePair.connect(
          new InetSocketAddress(bench.sockets.address(), listener.port()), privateData);
      nic.rouse();
      bench.pass(Bench.MILLISECOND);
      Pipe pipe = Objects.requireNonNull(listener.accept(), "the device did not dial");
      listener.close();
      return bench.add(new Puppet(bench, pipe));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Returns a puppet that is connected to a queue pair, in either role, by the book. */
  static Puppet connectedTo(Bench bench, Nic nic, QueuePair queuePair) {
    byte[] theirs = privateData(bench);
    byte[] mine = privateData(bench);
    byte[] delivered;
    Puppet puppet;
    if (bench.oneIn(2)) {
      puppet = dialedBy(bench, nic, queuePair, theirs);
      puppet.expect(new WireFrame(WireFrame.CONNECT).payload(theirs));
      puppet.greet(WireFrame.ACCEPT, mine);
      delivered = nic.take(Event.Established.class).privateData();
      bench.until("the confirmation of an accept", () -> puppet.loneAcknowledgements > 0);
    } else {
      try (Acceptor acceptor = nic.device.listen(0)) {
        puppet = dial(bench, acceptor).greet(WireFrame.CONNECT, mine);
        Event.ConnectRequested event = nic.take(Event.ConnectRequested.class);
        Check.equal(
            "the peer", bench.sockets.address(), event.request().remoteAddress().getAddress());
        delivered = event.request().privateData();
        event.request().accept(queuePair, theirs);
      }
      puppet.expect(new WireFrame(WireFrame.ACCEPT).payload(theirs));
      Check.that(nic.events.isEmpty(), "before its accept is confirmed, it reports " + nic.events);
      puppet.acknowledge(0);
      nic.take(Event.Established.class);
    }
    Check.that(Arrays.equals(mine, delivered), "the private data has changed on its way");
    return puppet;
  }

  static byte[] privateData(Bench bench) {
    return bench.noise(bench.oneOf(0, 1, 30, WireFrame.MAX_PRIVATE_BYTES));
  }

  Puppet send(byte[] bytes) {
    output.add(ByteBuffer.wrap(bytes));
    return this;
  }

  Puppet send(WireFrame frame) {
    return send(frame.toBytes());
  }

  Puppet greet(int type, byte[] privateData) {
    return send(preamble()).send(new WireFrame(type).payload(privateData));
  }

  Puppet acknowledge(int count) {
    return send(new WireFrame(WireFrame.ACK).acknowledged(count));
  }

  /** Waits until its socket has taken all that it was given. */
  Puppet flush() {
    bench.until("the device to read", output::isEmpty);
    return this;
  }

  void close() {
    pipe.close();
    ended = true;
  }

  /** Returns whether a frame other than a lone acknowledgement waits to be taken. */
  boolean hasFrame() {
    return !frames.isEmpty();
  }

  WireFrame next() {
    bench.until("a frame", () -> hasFrame() || ended);
    Check.that(hasFrame(), "the device closed the connection instead of sending a frame");
    return frames.remove();
  }

  void expect(WireFrame frame) {
    frame.expectToBe(next());
  }

  /** Expects no frame but acknowledgements, now or in a moment. */
  void expectNoFrame() {
    bench.pass(Bench.MOMENT);
    Check.that(!hasFrame(), "the device also sent " + frames.peek());
  }

  void expectAcknowledged(int count) {
    bench.until("the acknowledgement of " + count + " requests", () -> acknowledged >= count);
    Check.equal("requests acknowledged", count, acknowledged);
  }

  void expectEnd() {
    bench.until("the device to end its stream", this::hasEnded);
  }

  boolean hasEnded() {
    return ended;
  }

  boolean wasReset() {
    return reset;
  }

  long bytesRead() {
    return bytesRead;
  }

  int acknowledged() {
    return acknowledged;
  }

  int loneAcknowledgements() {
    return loneAcknowledgements;
  }

  /** Moves all that its socket allows now, with no device's help. */
  void pump() {
    boolean moved = true;
    while (moved) {
      moved = step();
    }
  }

  /** Moves what its socket allows, and returns whether that was anything. */
  boolean step() {
    if (!pipe.isConnected() && ended) {
      return false;
    }
    try {
      return pipe.finishConnect() && (read() || write());
    } catch (IOException _) {
      reset = true;
      close();
      return true;
    }
  }

  private boolean write() {
    ByteBuffer next = output.peek();
    if (next == null) {
      return false;
    }
    try {
      boolean moved = pipe.write(next) > 0;
      if (next.hasRemaining()) {
        return moved;
      }
      output.remove();
    } catch (IOException _) {
      // What the device sent before its reset can still be read.
      reset = true;
      output.clear();
    }
    return true;
  }

  private boolean read() throws IOException {
    if (!reading || ended) {
      return false;
    }
    if (!input.hasRemaining()) {
      input = ByteBuffer.allocate(4 * input.capacity()).put(input.flip());
    }
    int count = pipe.read(input);
    ended = count < 0;
    if (count > 0) {
      bytesRead += count;
      parse(input.duplicate().flip());
    }
    return count != 0;
  }

  private void parse(ByteBuffer bytes) {
    if (!greeted && bytes.remaining() >= PREAMBLE.length()) {
      byte[] preamble = new byte[PREAMBLE.length()];
      bytes.get(preamble);
      Check.that(Arrays.equals(preamble(), preamble), "the device sent a wrong preamble");
      greeted = true;
    }
    for (WireFrame frame; greeted && (frame = WireFrame.parse(bytes)) != null; ) {
      Check.that(frame.acknowledged() >= acknowledged, "the device took back an acknowledgement");
      acknowledged = frame.acknowledged();
      if (frame.type() == WireFrame.ACK) {
        new WireFrame(WireFrame.ACK).acknowledged(acknowledged).expectToBe(frame);
        loneAcknowledgements++;
      } else {
        frames.add(frame);
      }
    }
    if (bytes.position() > 0) {
      input = bytes.compact();
    }
  }
}
