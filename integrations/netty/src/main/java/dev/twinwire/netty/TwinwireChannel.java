package dev.twinwire.netty;

import dev.twinwire.Arrival;
import dev.twinwire.LimitException;
import dev.twinwire.netty.Pipe.Farewell;
import dev.twinwire.spi.TransportException;
import io.netty.buffer.ByteBuf;
import io.netty.channel.AbstractChannel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelMetadata;
import io.netty.channel.ChannelOutboundBuffer;
import io.netty.channel.ChannelPromise;
import io.netty.channel.DefaultChannelPipeline;
import io.netty.channel.EventLoop;
import io.netty.channel.FileRegion;
import io.netty.channel.IoEvent;
import io.netty.channel.IoRegistration;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.SocketChannelConfig;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.AlreadyConnectedException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.ConnectionPendingException;
import java.nio.channels.NotYetConnectedException;
import java.util.Objects;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * A connection's byte stream as a Netty channel, in place of {@code NioSocketChannel}. Its group
 * must come from {@link TwinwireIoHandler#newFactory}.
 *
 * <p>It takes {@code ByteBuf}s and {@code FileRegion}s, and throws the exceptions of a socket.
 *
 * <h2>Buffers</h2>
 *
 * <p>On the event loop, {@code alloc()} takes direct buffers of 32 KiB to 1 MiB from the worker's
 * registered pool. It returns Netty's ordinary buffers for other sizes, on other threads, and once
 * half of the pin limit is in use. Any thread may use and release any buffer, even after the group
 * has terminated.
 *
 * <p>Large reads reach the pipeline in pool buffers, without a copy. That also holds if you set
 * {@code ALLOCATOR}. If you set {@code RECVBUF_ALLOCATOR}, every read is copied.
 *
 * <h2>Writes</h2>
 *
 * <p>A write normally succeeds once it is in the channel's send buffer. {@code SO_SNDBUF} sets the
 * size of that buffer: 2 MiB by default, and at least 64 KiB. Small buffers, heap buffers and files
 * are copied. A large direct buffer is sent from its own memory, and stays retained until then. If
 * it is not from the pool, or somebody else has retained it, its write succeeds only when it has
 * been sent. Do not change the buffer of a failed write while the transport retains it.
 *
 * <h2>Closing</h2>
 *
 * <p>{@code close()} and {@code shutdownOutput()} first wait for the flushed writes. Writes that
 * are still pending fail after {@code Settings.closeTimeout}. They fail sooner if the peer goes a
 * second without taking a whole piece, which has at most 1 MiB. A positive {@code SO_LINGER}
 * replaces both limits with that many seconds. With {@code SO_LINGER} at 0, a close resets the
 * connection.
 *
 * <p>After the close, the bytes in the send buffer are still delivered, for as long as the peer
 * takes 256 KiB in every {@code closeTimeout}. A group that shuts down waits for one {@code
 * closeTimeout} only, and does not wait for a channel whose writes have failed.
 *
 * <p>As on epoll, the end of the input closes the channel without waiting for a {@code read()},
 * unless {@code ALLOW_HALF_CLOSURE} is on.
 *
 * <h2>Options without effect</h2>
 *
 * <p>{@code TCP_NODELAY}, {@code SO_KEEPALIVE}, {@code SO_REUSEADDR}, {@code IP_TOS} and {@code
 * SO_RCVBUF} are accepted and ignored. Writes are not delayed, silent peers are always probed, and
 * {@code Settings.streamBufferBytes} sizes the receive buffer.
 */
@SuppressWarnings("FutureReturnValueIgnored") // They are the promises that were passed in.
public final class TwinwireChannel extends AbstractChannel implements SocketChannel {
  private static final ChannelMetadata METADATA = new ChannelMetadata(false, 16);

  private enum State {
    /** A client that has not been told to connect. */
    NEW,
    CONNECTING,
    /** A server's child that has not been registered to the end. */
    ACCEPTED,
    OPEN,
    /** Closed as far as the user can see, while it {@link Linger}s. */
    CLOSING,
    CLOSED
  }

  private final SocketConfig config = new SocketConfig(this, this::onAutoReadCleared);
  private final Inbound inbound = new Inbound(this, config);
  private volatile State state = State.NEW;
  private volatile boolean outputShutdown;
  private volatile @Nullable InetSocketAddress local;
  private volatile @Nullable InetSocketAddress remote;
  private volatile @Nullable Connection connection;
  private @Nullable Arrival arrival;
  private @Nullable Registration registration;

  /** The promise of the connect, or of a child's registration, that waits for the handshake. */
  private @Nullable ChannelPromise opening;

  private @Nullable Outbound outbound;
  private @Nullable Linger linger;

  /** Creates an unconnected channel. */
  public TwinwireChannel() {
    super(null);
  }

  TwinwireChannel(TwinwireServerChannel parent, Arrival arrival) {
    super(parent);
    this.arrival = arrival;
    local = parent.localAddress();
    remote = arrival.remoteAddress();
    state = State.ACCEPTED;
  }

  TwinwireChannel(TwinwireServerChannel parent, Connection open) {
    super(parent);
    connection = open;
    local = open.endpoint().localAddress();
    remote = open.endpoint().remoteAddress();
    state = State.ACCEPTED;
  }

  /**
   * Returns the name of the backend that carries it, such as {@code shm} or {@code verbs}. It may
   * be empty until the channel is registered and active. Any thread.
   */
  public String path() {
    Connection current = connection;
    return current == null ? "" : current.endpoint().path();
  }

  @Override
  public @Nullable ServerSocketChannel parent() {
    return (ServerSocketChannel) super.parent();
  }

  @Override
  public SocketChannelConfig config() {
    return config;
  }

  @Override
  public ChannelMetadata metadata() {
    return METADATA;
  }

  @Override
  public boolean isOpen() {
    State now = state;
    return now != State.CLOSING && now != State.CLOSED;
  }

  @Override
  public boolean isActive() {
    State now = state;
    return now == State.OPEN || now == State.ACCEPTED;
  }

  @Override
  public @Nullable InetSocketAddress localAddress() {
    return local;
  }

  @Override
  public @Nullable InetSocketAddress remoteAddress() {
    return remote;
  }

  @Override
  protected @Nullable SocketAddress localAddress0() {
    return local;
  }

  @Override
  protected @Nullable SocketAddress remoteAddress0() {
    return remote;
  }

  @Override
  public boolean isInputShutdown() {
    return inbound.isShutdown() || !isActive();
  }

  @Override
  public boolean isOutputShutdown() {
    return outputShutdown || !isActive();
  }

  @Override
  public boolean isShutdown() {
    return isInputShutdown() && isOutputShutdown();
  }

  @Override
  public ChannelFuture shutdownInput() {
    return shutdownInput(newPromise());
  }

  @Override
  public ChannelFuture shutdownInput(ChannelPromise promise) {
    return whenOpen(
        promise,
        () -> {
          inbound.shutdown(pipe());
          signal();
          promise.trySuccess();
        });
  }

  @Override
  public ChannelFuture shutdownOutput() {
    return shutdownOutput(newPromise());
  }

  @Override
  public ChannelFuture shutdownOutput(ChannelPromise promise) {
    return whenOpen(
        promise,
        () -> {
          outputShutdown = true;
          afterFlushedWrites(() -> transport().finishOutput(promise));
        });
  }

  @Override
  public ChannelFuture shutdown() {
    return shutdown(newPromise());
  }

  @Override
  public ChannelFuture shutdown(ChannelPromise promise) {
    return whenOpen(
        promise,
        () -> {
          inbound.shutdown(pipe());
          signal();
          if (unsafe().outboundBuffer() == null) {
            promise.trySuccess();
          } else {
            shutdownOutput(promise);
          }
        });
  }

  /** Runs an action on the event loop, or fails the promise if the channel is not connected. */
  private ChannelFuture whenOpen(ChannelPromise promise, Runnable action) {
    if (!eventLoop().inEventLoop()) {
      eventLoop().execute(() -> whenOpen(promise, action));
    } else if (state == State.OPEN) {
      action.run();
    } else {
      promise.tryFailure(isOpen() ? new NotYetConnectedException() : new ClosedChannelException());
    }
    return promise;
  }

  @Override
  protected AbstractUnsafe newUnsafe() {
    return new Transport();
  }

  @Override
  protected DefaultChannelPipeline newChannelPipeline() {
    return new Pipeline(this);
  }

  /** Takes any loop, so that the registration can say what is wrong with it. */
  @Override
  protected boolean isCompatible(EventLoop loop) {
    return true;
  }

  @Override
  protected void doRegister(ChannelPromise promise) {
    Registration.register(
        this,
        transport(),
        promise,
        given -> {
          registration = given;
          config.setLoopsAllocator(given.loop().allocator());
          try {
            if (arrival != null) {
              greet(new Connection(given.loop(), arrival), promise);
              arrival = null;
              return;
            }
            if (state == State.CONNECTING && !connection().home().isCurrent()) {
              throw new IllegalStateException(
                  "a TwinwireChannel cannot change its loop as it connects");
            }
            if (isActive()) {
              attach();
            }
          } catch (RuntimeException e) {
            doDeregister();
            promise.setFailure(e);
            return;
          }
          given.signal();
          promise.setSuccess();
        });
  }

  @Override
  protected void doDeregister() {
    if (registration != null) {
      registration.end();
      registration = null;
    }
    if (state == State.OPEN && pipe() instanceof Connection direct) {
      direct.observe(() -> {});
    }
    endLinger();
  }

  /** The device chooses the local end, so this only checks that the request leaves it free to. */
  @Override
  protected void doBind(SocketAddress localAddress) throws BindException {
    InetSocketAddress wanted = Failures.checked(localAddress);
    InetAddress own = registration().loop().worker().address();
    InetAddress address = wanted.getAddress();
    boolean fits =
        address.isAnyLocalAddress()
            || address.equals(own)
            || (address.isLoopbackAddress() && own.isLoopbackAddress());
    if (wanted.getPort() != 0 || !fits) {
      throw new BindException(
          "Cannot assign requested address: "
              + wanted
              + " (a TwinwireChannel connects from any port of "
              + own.getHostAddress()
              + "; choose the address with Settings.address)");
    }
    if (state == State.NEW) {
      local = new InetSocketAddress(own, 0);
    }
  }

  private void greet(Connection started, ChannelPromise promise) {
    connection = started;
    opening = promise;
    started.observe(this::signal);
  }

  /** Completes the connect or the registration, if the handshake has ended. */
  private void checkHandshake(ChannelPromise promise) {
    IOException failure = connection().handshakeFailure();
    if (failure != null) {
      opening = null;
      abandon(promise, failure);
    } else if (connection().isOpen()) {
      opening = null;
      boolean client = state == State.CONNECTING;
      local = connection().endpoint().localAddress();
      attach();
      boolean wanted = promise.trySuccess();
      // A child's registration fires the event. A listener may have closed the channel already.
      if (client) {
        pipeline().fireChannelActive();
      }
      if (!wanted) {
        transport().close();
      }
    }
  }

  private void abandon(ChannelPromise promise, Throwable cause) {
    if (!isRegistered()) {
      doDeregister();
    }
    promise.tryFailure(cause);
    transport().close();
  }

  /** Joins the open connection to this loop: directly if this is its home, and else by a relay. */
  private void attach() {
    Registration here = registration();
    Pipe pipe = outbound == null ? connection() : pipe();
    if (pipe instanceof Connection direct && !direct.home().isCurrent()) {
      pipe = Relay.of(direct);
    }
    switch (pipe) {
      case Connection direct -> direct.observe(here::signal);
      case Relay relay -> relay.observe(() -> here.loop().post(here::signal));
    }
    if (outbound == null) {
      SendBuffer buffer = new SendBuffer(pipe, here.loop().allocator());
      outbound = new Outbound(this, buffer);
    } else {
      outbound.buffer().move(pipe, here.loop().allocator());
    }
    state = State.OPEN;
  }

  @Override
  protected void doBeginRead() {
    inbound.setReadPending(true);
    if (state == State.OPEN && inbound.canRead(pipe())) {
      signal();
    }
  }

  private void onAutoReadCleared() {
    if (isRegistered() && !eventLoop().inEventLoop()) {
      eventLoop().execute(this::onAutoReadCleared);
    } else {
      inbound.setReadPending(false);
      if (state == State.OPEN && isRegistered() && pipe().writeFailure() != null) {
        signal();
      }
    }
  }

  @Override
  protected Object filterOutboundMessage(Object message) throws ClosedChannelException {
    if (outputShutdown) {
      throw new ClosedChannelException();
    }
    if (message instanceof ByteBuf heap && !heap.isDirect() && heap.isReadable()) {
      // Netty's own transports copy here too, and programs reuse the array right after the call.
      int length = heap.readableBytes();
      ByteBuf copy = alloc().directBuffer(length).writeBytes(heap, heap.readerIndex(), length);
      heap.release();
      return copy;
    }
    if (message instanceof ByteBuf || message instanceof FileRegion) {
      return message;
    }
    throw new UnsupportedOperationException(
        "unsupported message type: "
            + message.getClass().getSimpleName()
            + " (expected: ByteBuf, FileRegion)");
  }

  @Override
  protected void doWrite(ChannelOutboundBuffer queue) throws Exception {
    if (outbound == null || registration == null) {
      return;
    }
    Loop loop = registration.loop();
    // A write must not succeed on a connection that has long been dead.
    loop.catchUp();
    // A failed write closes the channel, so the peer's last words go first.
    if (pipe().writeFailure() != null && inbound.expectsMore(pipe())) {
      return;
    }
    long before = outbound.buffer().position();
    if (outbound.write()) {
      signal();
    }
    if (outbound.buffer().position() > before) {
      loop.push();
    }
  }

  @Override
  protected void doShutdownOutput() {
    outputShutdown = true;
    if (outbound != null) {
      outbound.stop();
      pipe().shutdownOutput();
    }
  }

  private void afterFlushedWrites(Runnable action) {
    if (linger == null && mustLinger()) {
      linger = new Linger(outbound(), config.getSoLinger(), eventLoop(), registration());
    }
    if (linger == null) {
      action.run();
    } else {
      linger.then(action);
    }
  }

  private boolean mustLinger() {
    return outbound != null
        && outbound.isBusy()
        && registration != null
        && config.getSoLinger() != 0
        && !eventLoop().isShutdown();
  }

  private void endLinger() {
    Linger over = linger;
    linger = null;
    if (over != null) {
      over.finish();
    }
  }

  @Override
  protected void doDisconnect() {
    doClose();
  }

  @Override
  protected void doClose() {
    if (state == State.CLOSED) {
      return;
    }
    state = State.CLOSED;
    Farewell farewell = config.getSoLinger() == 0 ? Farewell.RESET : Farewell.DELIVER;
    if (outbound != null) {
      outbound.stop();
      pipe().close(farewell == Farewell.DELIVER && outbound.hasGivenUp() ? Farewell.TRY : farewell);
    } else if (connection != null) {
      connection.close(farewell);
    } else if (arrival != null) {
      arrival.reject();
    }
    ChannelPromise promise = opening;
    opening = null;
    if (promise != null) {
      abandon(promise, new ClosedChannelException());
    }
    endLinger();
  }

  private void signal() {
    if (registration != null) {
      registration.signal();
    }
  }

  private Transport transport() {
    return (Transport) unsafe();
  }

  private Registration registration() {
    return Objects.requireNonNull(registration);
  }

  private Connection connection() {
    return Objects.requireNonNull(connection);
  }

  private Outbound outbound() {
    return Objects.requireNonNull(outbound);
  }

  private Pipe pipe() {
    return outbound().buffer().pipe();
  }

  private final class Transport extends AbstractUnsafe implements ChannelHandle {
    @Override
    public void connect(
        SocketAddress remoteAddress, @Nullable SocketAddress localAddress, ChannelPromise promise) {
      if (promise.isDone() || !ensureOpen(promise)) {
        return;
      }
      if (state != State.NEW) {
        promise.tryFailure(
            isActive() ? new AlreadyConnectedException() : new ConnectionPendingException());
        return;
      }
      try {
        if (localAddress != null) {
          doBind(localAddress);
        }
        dial(Failures.checked(remoteAddress), promise);
      } catch (IOException | RuntimeException e) {
        abandon(promise, e);
      }
    }

    private void dial(InetSocketAddress peer, ChannelPromise promise) throws IOException {
      try {
        greet(
            new Connection(registration().loop(), peer, config.getConnectTimeoutMillis()), promise);
      } catch (TransportException | LimitException e) {
        throw Failures.ofConnect(e, peer);
      }
      remote = peer;
      state = State.CONNECTING;
      promise.addListener(future -> {
        if (future.isCancelled()) {
          close();
        }
      });
    }

    @Override
    public void handle(IoRegistration ignored, IoEvent event) {
      if (opening != null) {
        checkHandshake(opening);
      }
      if (state == State.OPEN) {
        transfer();
      } else if (state == State.CLOSING) {
        writeTheRest();
      }
      if (linger != null && linger.isOver()) {
        endLinger();
      }
    }

    private void transfer() {
      if (inbound.canRead(pipe())) {
        inbound.read(pipe());
      }
      flush0();
      if (state == State.OPEN) {
        inbound.checkEnd(pipe());
      }
      if (inbound.canRead(pipe())) {
        signal();
      }
    }

    /** Netty has let go of its queue, and will fail what is left in it. */
    private void writeTheRest() {
      try {
        if (outbound().write()) {
          signal();
        }
      } catch (Exception | OutOfMemoryError e) {
        Loop.LOG.log(Level.DEBUG, "a closing channel could not write the rest", e);
      }
    }

    void finishOutput(ChannelPromise promise) {
      if (state == State.CLOSING && !outbound().isBusy() && !outbound().hasGivenUp()) {
        promise.trySuccess();
      } else {
        shutdownOutput(promise);
      }
    }

    @Override
    protected @Nullable Executor prepareToClose() {
      if (state != State.OPEN || !mustLinger()) {
        return null;
      }
      state = State.CLOSING;
      // Or two peers that close at once could each wait for the other to read.
      pipe().discardInput();
      return TwinwireChannel.this::afterFlushedWrites;
    }

    @Override
    public boolean isClosing() {
      return state == State.CLOSING;
    }

    @Override
    public void close() {
      close(voidPromise());
    }
  }
}
