package dev.twinwire.netty;

import dev.twinwire.Twinwire;
import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoRegistration;
import io.netty.util.concurrent.ThreadAwareExecutor;
import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Runs an event loop's {@link TwinwireChannel}s and {@link TwinwireServerChannel}s.
 *
 * <p>Each event loop opens a worker with its first channel, and closes it when it terminates. So
 * wait for the group's termination before you close the context.
 *
 * <p>After work, a loop polls for {@code Settings.spinTime} and then sleeps. On a busy host it
 * sleeps at once.
 */
public final class TwinwireIoHandler implements IoHandler {
  private static final long CLOSING_TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

  final Loop loop;
  private final Set<Registration> registrations = new LinkedHashSet<>();
  private final Queue<Registration> ready = new ArrayDeque<>();

  private TwinwireIoHandler(Twinwire twinwire, ThreadAwareExecutor executor) {
    loop = new Loop(twinwire, executor);
  }

  /** Returns a factory for a {@code MultiThreadIoEventLoopGroup}. Groups may share a context. */
  public static IoHandlerFactory newFactory(Twinwire twinwire) {
    Objects.requireNonNull(twinwire, "twinwire");
    return executor -> new TwinwireIoHandler(twinwire, executor);
  }

  @Override
  public int run(IoHandlerContext context) {
    if (loop.advance() == 0 && ready.isEmpty() && context.canBlock()) {
      loop.await(context);
    }
    if (!context.shouldReportActiveIoTime()) {
      return dispatch();
    }
    long start = System.nanoTime();
    int handled = dispatch();
    context.reportActiveIoTime(System.nanoTime() - start);
    return handled;
  }

  /** A channel that becomes ready meanwhile waits for the next turn, behind the loop's tasks. */
  private int dispatch() {
    int count = ready.size();
    for (int i = 0; i < count; i++) {
      ready.remove().handle();
    }
    return count;
  }

  @Override
  public IoRegistration register(IoHandle handle) {
    if (!(handle instanceof ChannelHandle channel)) {
      throw new IllegalArgumentException(
          "a Twinwire event loop runs only Twinwire's channels, not " + handle.getClass());
    }
    loop.open();
    Registration registration = new Registration(loop, channel, ready::add, registrations::remove);
    registrations.add(registration);
    return registration;
  }

  @Override
  public void wakeup() {
    if (!loop.isCurrent()) {
      loop.wake();
    }
  }

  @Override
  public boolean isCompatible(Class<? extends IoHandle> handleType) {
    return ChannelHandle.class.isAssignableFrom(handleType);
  }

  /** Closes the channels, and waits for those that have flushed writes left. */
  @Override
  public void prepareToDestroy() {
    List.copyOf(registrations).forEach(Registration::closeChannel);
    while (true) {
      List<Registration> closing = registrations.stream().filter(Registration::isClosing).toList();
      if (closing.isEmpty()) {
        return;
      }
      if (loop.advance() == 0 && ready.isEmpty()) {
        loop.sleep(CLOSING_TICK_NANOS);
      }
      // Netty has cancelled their timers.
      closing.forEach(Registration::signal);
      dispatch();
    }
  }

  /** Lets the peers have what was written, within {@code closeTimeout}, and closes the worker. */
  @Override
  public void destroy() {
    loop.close();
  }
}
