package dev.twinwire.core.engine;

import dev.twinwire.Arrival;
import dev.twinwire.Buffer;
import dev.twinwire.Call;
import dev.twinwire.Endpoint;
import dev.twinwire.Listener;
import dev.twinwire.Settings;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import dev.twinwire.core.call.ServedCall;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.stats.Readings;
import dev.twinwire.core.stats.Tally;
import dev.twinwire.spi.Host;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the thread-safe front needs beyond the public API. For the worker's thread. */
public final class FrontSupport {
  /** How long users' code may run, one callback aside, before the worker must make progress. */
  public static final long SLICE_NANOS = DutyCycle.SLICE_NANOS;

  private FrontSupport() {}

  /** Returns how long to poll before a sleep: not at all on a host where that cannot help. */
  public static long spinNanos(Host host, Settings settings) {
    long advised = host.spinNanos();
    Duration asked = settings.spinTime();
    return advised == 0 || asked == null ? advised : asked.toNanos();
  }

  /** Returns the one object that accompanies an endpoint for its whole life, if it has been set. */
  public static @Nullable Object companion(Endpoint endpoint) {
    return ((BareEndpoint) endpoint).companion;
  }

  public static void setCompanion(Endpoint endpoint, Object companion) {
    ((BareEndpoint) endpoint).companion = companion;
  }

  /** Returns the worker's counters, for what the front ends or holds without it. */
  public static Counters counters(Worker worker) {
    return ((BareWorker) worker).engine.counters;
  }

  /** Sets who is told the cause, if a failed device closes the listener. */
  public static void onDeviceFailure(Listener listener, Consumer<String> handler) {
    ((ListeningPort) listener).failureHandler = handler;
  }

  public static String backendOf(Arrival arrival) {
    return ((LooseArrival) arrival).backend;
  }

  public static Tally tally(Endpoint endpoint) {
    return ((BareEndpoint) endpoint).session.connection.tally;
  }

  /** Has a connection that has counted nothing yet count here. */
  public static void setTally(Endpoint endpoint, Tally tally) {
    ((BareEndpoint) endpoint).session.connection.tally = tally;
  }

  /** Adds the depths of a connection's queues. Any thread. */
  public static void addDepths(Endpoint endpoint, Readings readings) {
    ((BareEndpoint) endpoint).addDepthsTo(readings);
  }

  /** Returns whether the peer's device got all that was sent on a connection that has ended. */
  public static boolean wasDelivered(Endpoint endpoint) {
    return ((BareEndpoint) endpoint).session.outbox.wasDelivered();
  }

  /**
   * Lets the calling thread use the worker for a while. The caller sees to it that the worker's own
   * thread is dead, or stays in the user's part of a callback meanwhile. If the worker is closed
   * here, that thread's call of it throws once the callback has returned.
   */
  public static void standIn(Worker worker, Runnable body) {
    ((BareWorker) worker).standIn(body);
  }

  /** Fails every connection, as if each had broken. */
  public static void failConnections(Worker worker, Status status, String detail) {
    ((BareWorker) worker).engine.sessions.all.toList().forEach(each -> each.fail(status, detail));
  }

  /** Does {@link Salvage#sever}, unless the worker has closed. */
  public static void sever(Worker worker) {
    Salvage.sever(((BareWorker) worker).engine);
  }

  /** Leaves a buffer's pages mapped for good, because a view of them cannot be ended. */
  public static void keepMapped(Buffer buffer) {
    ((PoolBuffer) buffer).keepMapped();
  }

  /**
   * Sets what the worker does between slow callbacks, beside polling. It must run no user's code.
   */
  public static void onInterlude(Worker worker, Runnable action) {
    if (worker instanceof BareWorker bare) {
      bare.cycle.onInterlude(action);
    }
  }

  /** Keeps a lent call and its body until {@link #release}, for a handler on another thread. */
  public static void hold(Call call) {
    ((ServedCall) call).hold();
  }

  public static void release(Call call) {
    ((ServedCall) call).release();
  }
}
