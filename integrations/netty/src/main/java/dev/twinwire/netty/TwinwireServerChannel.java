package dev.twinwire.netty;

import dev.twinwire.LimitException;
import dev.twinwire.spi.TransportException;
import io.netty.channel.AbstractServerChannel;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.channel.IoEvent;
import io.netty.channel.IoRegistration;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.ServerSocketChannelConfig;
import io.netty.util.concurrent.Future;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.channels.AlreadyBoundException;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Accepts {@link TwinwireChannel}s, in place of {@code NioServerSocketChannel}. Its groups must
 * come from {@link TwinwireIoHandler#newFactory}, with one context for the boss and the children.
 *
 * <p>Bound to the wildcard, it listens on the context's address. That is loopback on a host without
 * RDMA, unless {@code Settings.address} or {@code Settings.device} says otherwise.
 *
 * <p>{@code SO_BACKLOG} is how many clients can connect while the server does not accept: 1,024 by
 * default. If auto-read is off for over 50 ms, the boss loop makes the handshakes of the waiting
 * clients. A connection cannot change its loop, so the boss then relays for those children. They
 * are slower, and close when the boss loop ends.
 *
 * <p>A child is registered, and its initializer runs, only after its handshake. So write to a child
 * from its own pipeline, and not from the server's.
 */
public final class TwinwireServerChannel extends AbstractServerChannel
    implements ServerSocketChannel {
  /** A shorter pause in accepting delays the clients, and spares their channels a relay. */
  private static final long HOLD_AFTER_MILLIS = 50;

  private final ServerConfig config = new ServerConfig(this, this::onAutoReadCleared);
  private final Handle handle = new Handle();
  private @Nullable Registration registration;
  private @Nullable Backlog backlog;
  private @Nullable Future<?> holdTimer;
  private boolean readPending;
  private volatile @Nullable InetSocketAddress local;
  private volatile boolean open = true;

  /** Creates an unbound channel. */
  public TwinwireServerChannel() {}

  @Override
  public ServerSocketChannelConfig config() {
    return config;
  }

  @Override
  public boolean isOpen() {
    return open;
  }

  @Override
  public boolean isActive() {
    return open && local != null;
  }

  @Override
  public @Nullable InetSocketAddress localAddress() {
    return local;
  }

  @Override
  public @Nullable InetSocketAddress remoteAddress() {
    return null;
  }

  @Override
  protected @Nullable SocketAddress localAddress0() {
    return local;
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
        handle,
        promise,
        given -> {
          if (backlog != null && !backlog.home().isCurrent()) {
            given.end();
            promise.setFailure(
                new IllegalStateException("a bound TwinwireServerChannel cannot change its loop"));
            return;
          }
          registration = given;
          promise.setSuccess();
        });
  }

  @Override
  protected void doDeregister() {
    if (registration != null) {
      registration.end();
      registration = null;
    }
  }

  @Override
  protected void doBind(SocketAddress localAddress) throws IOException {
    InetSocketAddress wanted = Failures.checked(localAddress);
    if (backlog != null) {
      throw new AlreadyBoundException();
    }
    try {
      backlog = new Backlog(Objects.requireNonNull(registration).loop(), wanted, this::signal);
    } catch (TransportException | LimitException e) {
      throw Failures.ofBind(e, wanted);
    }
    local = backlog.address();
  }

  @Override
  protected void doBeginRead() {
    readPending = true;
    if (backlog != null && backlog.hasNext()) {
      signal();
    }
  }

  @Override
  protected void doClose() {
    open = false;
    stopHoldTimer();
    Backlog closing = backlog;
    backlog = null;
    if (closing == null) {
      return;
    }
    if (closing.home().isCurrent()) {
      closing.close();
    } else {
      closing.home().post(closing::close);
    }
  }

  private void onAutoReadCleared() {
    if (isRegistered() && !eventLoop().inEventLoop()) {
      eventLoop().execute(() -> readPending = false);
    } else {
      readPending = false;
    }
  }

  private void signal() {
    if (registration != null) {
      registration.signal();
    }
  }

  private boolean wantsToAccept() {
    return readPending || config.isAutoRead();
  }

  @SuppressWarnings("deprecation") // Every transport drives RecvByteBufAllocator.Handle.
  private void accept(Backlog from) {
    stopHoldTimer();
    RecvByteBufAllocator.Handle reads = unsafe().recvBufAllocHandle();
    reads.reset(config);
    do {
      reads.incMessagesRead(1);
      readPending = false;
      pipeline().fireChannelRead(from.next(this));
    } while (from.hasNext() && reads.continueReading());
    reads.readComplete();
    pipeline().fireChannelReadComplete();
  }

  private void hold() {
    holdTimer = null;
    if (backlog != null && !wantsToAccept()) {
      backlog.hold(config.getBacklog());
    }
  }

  private void stopHoldTimer() {
    if (holdTimer != null) {
      holdTimer.cancel(false);
      holdTimer = null;
    }
  }

  private final class Handle implements ChannelHandle {
    @Override
    public void handle(IoRegistration ignored, IoEvent event) {
      if (backlog != null && backlog.hasNext() && wantsToAccept()) {
        accept(backlog);
      }
      if (backlog == null || !backlog.hasNext()) {
        return;
      }
      if (wantsToAccept()) {
        signal();
      } else if (holdTimer == null && backlog.hasArrivals()) {
        holdTimer =
            eventLoop()
                .schedule(
                    TwinwireServerChannel.this::hold, HOLD_AFTER_MILLIS, TimeUnit.MILLISECONDS);
      }
    }

    @Override
    public boolean isClosing() {
      return false;
    }

    @Override
    public void close() {
      unsafe().close(unsafe().voidPromise());
    }
  }
}
