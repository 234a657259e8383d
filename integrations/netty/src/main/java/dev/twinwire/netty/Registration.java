package dev.twinwire.netty;

import io.netty.channel.Channel;
import io.netty.channel.ChannelPromise;
import io.netty.channel.EventLoop;
import io.netty.channel.IoEvent;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;
import java.lang.System.Logger.Level;
import java.util.function.Consumer;

/**
 * A channel's place on an event loop.
 *
 * <p>The worker's callbacks only record what has happened, and {@link #signal}. The channel then
 * looks at its state, outside the worker. So no handler of the user's runs inside a callback, and a
 * channel may poll the worker whenever it likes.
 */
final class Registration implements IoRegistration {
  private enum Event implements IoEvent {
    SIGNALLED
  }

  private final Loop loop;
  private final ChannelHandle channel;
  private final Consumer<Registration> onReady;
  private final Consumer<Registration> onCancel;
  private IoRegistration outer = this;
  private boolean signalled;
  private boolean valid = true;

  Registration(
      Loop loop,
      ChannelHandle channel,
      Consumer<Registration> onReady,
      Consumer<Registration> onCancel) {
    this.loop = loop;
    this.channel = channel;
    this.onReady = onReady;
    this.onCancel = onCancel;
  }

  /** Registers a channel with its event loop, and either goes on or fails the promise. */
  static void register(
      Channel channel, ChannelHandle handle, ChannelPromise promise, Consumer<Registration> then) {
    EventLoop eventLoop = channel.eventLoop();
    if (!(eventLoop instanceof IoEventLoop io) || !io.isCompatible(handle.getClass())) {
      promise.setFailure(
          new IllegalStateException(
              "incompatible event loop type: a "
                  + channel.getClass().getSimpleName()
                  + " needs a group made with TwinwireIoHandler.newFactory(twinwire)"));
      return;
    }
    io.register(handle)
        .addListener(future -> {
          if (future.getNow() instanceof IoRegistration outer) {
            Registration registration = outer.attachment();
            registration.outer = outer;
            then.accept(registration);
          } else {
            promise.setFailure(future.cause());
          }
        });
  }

  Loop loop() {
    return loop;
  }

  /** Has the channel handled soon. */
  void signal() {
    if (!signalled) {
      signalled = true;
      onReady.accept(this);
    }
  }

  void handle() {
    signalled = false;
    if (!valid) {
      return;
    }
    try {
      channel.handle(this, Event.SIGNALLED);
    } catch (RuntimeException | OutOfMemoryError e) {
      Loop.LOG.log(Level.ERROR, "a channel has failed unexpectedly, and is closed", e);
      channel.close();
    }
  }

  void closeChannel() {
    channel.close();
  }

  boolean isClosing() {
    return channel.isClosing();
  }

  /** Cancels through the event loop's wrapper, which counts the registrations. */
  void end() {
    outer.cancel();
  }

  @Override
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Netty's signature.
  public <T> T attachment() {
    return (T) this;
  }

  @Override
  public long submit(IoOps ops) {
    throw new UnsupportedOperationException("Twinwire's channels call their worker directly");
  }

  @Override
  public boolean isValid() {
    return valid;
  }

  @Override
  public boolean cancel() {
    if (!valid) {
      return false;
    }
    valid = false;
    onCancel.accept(this);
    return true;
  }
}
