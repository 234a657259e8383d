package dev.twinwire.netty;

import dev.twinwire.Arrival;
import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Result;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** An endpoint's life, on the loop whose worker has it: its home. */
final class Connection implements Pipe {
  private enum State {
    HANDSHAKE,
    OPEN,
    /** Closed by its user, while writes wait for the worker to take them. */
    FLUSHING,
    /** The worker has them all, and the peer has yet to take them. */
    DELIVERING,
    CLOSING
  }

  private final Loop home;
  private final Endpoint endpoint;
  private final Sender sender;
  private final Receiver receiver;
  private State state = State.HANDSHAKE;
  private Farewell farewell = Farewell.DELIVER;
  private long closedAtNanos;
  private boolean loopEnds;
  private @Nullable IOException handshakeFailure;
  private Runnable observer = () -> {};

  /** Starts to connect. A time-out of 0 leaves it to {@code Settings.connectTimeout}. */
  Connection(Loop home, InetSocketAddress peer, int timeoutMillis) {
    this.home = home;
    endpoint = home.worker().connect(peer, new byte[0], result -> onConnect(result, peer));
    long timeoutNanos = TimeUnit.MILLISECONDS.toNanos(timeoutMillis);
    if (timeoutNanos > 0 && timeoutNanos < home.settings().connectTimeout().toNanos()) {
      home.worker().setTimeout(endpoint.connectRequest(), timeoutNanos);
    }
    sender = new Sender(endpoint, this::tellObserver, this::retryLater);
    receiver = new Receiver(endpoint.stream(), this::tellObserver, this::retryLater);
    home.add(this);
  }

  /** Starts the handshake of a connection that has reached a listener. */
  Connection(Loop home, Arrival arrival) {
    this.home = home;
    endpoint =
        home.worker()
            .adopt(
                arrival,
                incoming -> {
                  if (state == State.HANDSHAKE) {
                    incoming.accept();
                    onOpen();
                  } else {
                    incoming.reject("the server has closed the channel");
                  }
                });
    endpoint.onFailure(this::onFailure);
    sender = new Sender(endpoint, this::tellObserver, this::retryLater);
    receiver = new Receiver(endpoint.stream(), this::tellObserver, this::retryLater);
    home.add(this);
  }

  private void onConnect(Result result, InetSocketAddress peer) {
    if (state != State.HANDSHAKE) {
      return;
    }
    if (result.isDone()) {
      endpoint.onFailure(this::onFailure);
      onOpen();
    } else {
      handshakeFailure = Failures.ofConnect(result.status(), result.detail(), peer);
      tellObserver();
    }
  }

  private void onOpen() {
    state = State.OPEN;
    receiver.start();
    tellObserver();
  }

  private void onFailure(Endpoint failed, Status status, String detail) {
    if (state == State.HANDSHAKE) {
      handshakeFailure =
          Failures.ofStream(status, failed.remoteAddress() + " left in its handshake: " + detail);
    }
    sender.fail(Failures.ofStream(status, detail));
    tellObserver();
  }

  Loop home() {
    return home;
  }

  /** Returns the endpoint, for the getters that any thread may call. */
  Endpoint endpoint() {
    return endpoint;
  }

  boolean isOpen() {
    return state == State.OPEN;
  }

  @Nullable IOException handshakeFailure() {
    return handshakeFailure;
  }

  /** Sets who is told of changes, perhaps from inside a callback of the worker's. */
  void observe(Runnable observer) {
    this.observer = observer;
  }

  private void tellObserver() {
    observer.run();
  }

  private void retryLater() {
    home.retryLater(this);
  }

  /** Starts the requests that the worker had no room for. */
  void advance() {
    if (state == State.CLOSING) {
      return;
    }
    sender.advance();
    receiver.advance();
    if (state != State.FLUSHING) {
      return;
    }
    if (!sender.hasBacklog()) {
      deliver();
    } else if (System.nanoTime() - closedAtNanos > home.settings().closeTimeout().toNanos()) {
      end(false);
    }
  }

  /** The endpoint's close has one time limit for all, which would cut off a slow, steady reader. */
  private void deliver() {
    long sentBefore = endpoint.statistics().bytesSent();
    long flush =
        sender.pendingWrites() == 0 || loopEnds
            ? Worker.BUSY
            : endpoint.flush(result -> onFlushEnd(result, sentBefore));
    if (flush == Worker.BUSY) {
      end(true);
    } else {
      state = State.DELIVERING;
      home.worker().setTimeout(flush, home.settings().closeTimeout().toNanos());
    }
  }

  private void onFlushEnd(Result result, long sentBefore) {
    if (state != State.DELIVERING) {
      return;
    }
    if (!result.status().equals(Status.TIMED_OUT)) {
      end(true);
    } else if (endpoint.statistics().bytesSent() > sentBefore) {
      deliver();
    } else {
      end(false);
    }
  }

  @Override
  public void write(MemorySegment memory, ByteBuf owner) {
    sender.write(memory, owner);
  }

  @Override
  public long sentBytes() {
    return sender.sentBytes();
  }

  @Override
  public int pendingWrites() {
    return sender.pendingWrites();
  }

  @Override
  public @Nullable IOException writeFailure() {
    return sender.failure();
  }

  @Override
  public void shutdownOutput() {
    sender.shutdown();
  }

  @Override
  public boolean isReadable() {
    return receiver.isReadable();
  }

  @Override
  public @Nullable ByteBuf take(ByteBufAllocator allocator) {
    return home.allocator().hasRoom() ? receiver.take(home.allocator(), allocator) : null;
  }

  @Override
  public int read(ByteBuf target) {
    return receiver.read(target);
  }

  @Override
  public boolean hasEnded() {
    return receiver.hasEnded();
  }

  @Override
  public @Nullable IOException readFailure() {
    return receiver.failure();
  }

  @Override
  public void discardInput() {
    receiver.discard();
  }

  @Override
  public void close(Farewell how) {
    if (!home.isCurrent()) {
      // A home that has closed has closed this too.
      home.post(() -> close(how));
      return;
    }
    if (state != State.HANDSHAKE && state != State.OPEN) {
      return;
    }
    farewell = how;
    if (state == State.HANDSHAKE || how == Farewell.RESET) {
      end(false);
    } else {
      state = State.FLUSHING;
      closedAtNanos = System.nanoTime();
      receiver.discard();
      advance();
    }
  }

  /** Its home terminates, though its channel may be on another loop, or on none. */
  void onLoopEnd() {
    loopEnds = true;
    if (state == State.OPEN) {
      receiver.end(Failures.ofLoopEnd());
      close(Farewell.DELIVER);
      tellObserver();
    } else if (state == State.HANDSHAKE || farewell == Farewell.TRY) {
      end(false);
    } else if (state == State.DELIVERING) {
      end(true);
    }
  }

  private void end(boolean gracefully) {
    state = State.CLOSING;
    sender.fail(new SocketException("Connection closed"));
    receiver.end(null);
    Completion forget = _ -> home.remove(this);
    if (gracefully) {
      endpoint.close(forget);
    } else {
      endpoint.abort(forget);
    }
  }
}
