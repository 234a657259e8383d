package dev.twinwire.core.engine;

import dev.twinwire.ArrivalHandler;
import dev.twinwire.Listener;
import dev.twinwire.core.device.Ports;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.lifecycle.Gate;
import dev.twinwire.core.util.Timers;
import dev.twinwire.core.wire.Greeting;
import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.TransportException;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A listener: the devices' acceptors, and the connections that have yet to find their worker. */
final class ListeningPort implements Listener {
  private static final int MOST_WAITING_IN_PAUSE = 1024;
  private static final int MOST_PER_CALLBACK = 16;

  private record Waiting(Path path, ConnectRequest request, long deadlineNanos) {}

  final Ports ports;

  /** See {@link FrontSupport#onDeviceFailure}. */
  Consumer<String> failureHandler = _ -> {};

  private final Engine engine;
  private final Gate gate;

  /** Null if this worker takes the connections itself. */
  private final @Nullable ArrivalHandler distributor;

  private final Queue<Waiting> waiting = new ArrayDeque<>();
  private final Queue<LooseArrival> loose = new ArrayDeque<>();
  private final Timers.Timer timer;
  private boolean callbackDue;

  ListeningPort(Engine engine, Ports ports, Gate gate, @Nullable ArrivalHandler distributor) {
    this.engine = engine;
    this.ports = ports;
    this.gate = gate;
    this.distributor = distributor;
    timer = engine.timers.newDeadline(this::expire);
  }

  void onRequest(Path path, ConnectRequest request) {
    if (gate.isPaused() && waiting.size() >= MOST_WAITING_IN_PAUSE) {
      request.reject(Greeting.rejection(Greeting.FULL));
    } else if (distributor == null && !gate.isPaused() && waiting.isEmpty()) {
      engine.sessions.acceptOrReject(path, request, gate);
    } else {
      if (gate.isPaused()) {
        engine.counters.hit(Probe.CONNECT_WAITED_IN_PAUSE);
      }
      long deadline = engine.host.nanoTime() + engine.settings.connectTimeout().toNanos();
      waiting.add(new Waiting(path, request, deadline));
      expire();
      scheduleCallback();
    }
  }

  void onDeviceFailed(String cause) {
    if (gate.isOpen()) {
      close();
      engine.requests.notice(_ -> failureHandler.accept(cause));
    }
  }

  private void scheduleCallback() {
    if (!callbackDue && !gate.isPaused() && !waiting.isEmpty()) {
      callbackDue = true;
      engine.requests.noticeUrgently(this::passOn);
    }
  }

  private void passOn() {
    callbackDue = false;
    try {
      for (int i = 0; i < MOST_PER_CALLBACK && !gate.isPaused() && !waiting.isEmpty(); i++) {
        Waiting next = waiting.remove();
        if (distributor == null) {
          engine.sessions.acceptOrReject(next.path, next.request, gate);
        } else {
          offer(next, distributor);
        }
      }
    } finally {
      expire();
      scheduleCallback();
    }
  }

  private void offer(Waiting next, ArrivalHandler handler) {
    ConnectRequest request = next.request;
    LooseArrival arrival;
    try {
      arrival =
          new LooseArrival(
              next.path.nic.backend(),
              request.remoteAddress(),
              request.detach(),
              next.deadlineNanos);
    } catch (TransportException peerLeftOrHostIsShort) {
      request.reject(Greeting.rejection(Greeting.FULL));
      return;
    } catch (UnsupportedOperationException e) {
      request.reject(new byte[0]);
      throw e;
    }
    loose.add(arrival);
    try {
      handler.onArrival(arrival);
    } catch (RuntimeException | Error e) {
      arrival.reject();
      throw e;
    }
  }

  /** Rejects those whose time is up, and sets the timer for the oldest of the rest. */
  private void expire() {
    long now = engine.host.nanoTime();
    while (!loose.isEmpty()
        && (loose.element().isTaken() || loose.element().deadlineNanos - now <= 0)) {
      loose.remove().reject();
    }
    while (!waiting.isEmpty() && waiting.element().deadlineNanos - now <= 0) {
      waiting.remove().request.reject(new byte[0]);
    }
    if (!loose.isEmpty()) {
      timer.start(loose.element().deadlineNanos - now);
    } else if (!waiting.isEmpty()) {
      timer.start(waiting.element().deadlineNanos - now);
    } else {
      timer.stop();
    }
  }

  @Override
  public InetSocketAddress address() {
    return ports.address();
  }

  @Override
  public InetSocketAddress reachableAddress() {
    return ports.reachableAddress();
  }

  @Override
  public void pause() {
    engine.door.checkThread();
    gate.pause();
  }

  @Override
  public void resume() {
    engine.door.checkThread();
    gate.resume();
    scheduleCallback();
  }

  @Override
  public void close() {
    engine.door.checkThread();
    if (gate.isOpen()) {
      gate.close();
      timer.stop();
      // Their acceptors reject them.
      waiting.clear();
      loose.forEach(LooseArrival::reject);
      loose.clear();
      engine.listeners.forget(this);
      ports.close();
    }
  }
}
