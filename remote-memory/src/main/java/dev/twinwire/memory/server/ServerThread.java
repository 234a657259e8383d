package dev.twinwire.memory.server;

import dev.twinwire.Listener;
import dev.twinwire.Statistics;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import dev.twinwire.memory.ServerStatistics;
import dev.twinwire.spi.Host;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The thread that owns a {@link Service}. It waits through the host, so a simulator can run it. */
public final class ServerThread {
  private record Running(Worker worker, Service service, InetSocketAddress address) {}

  private final Host host;
  private final Queue<Thread> waiters = new ConcurrentLinkedQueue<>();
  private volatile @Nullable Running running;
  private volatile @Nullable Throwable failure;
  private volatile boolean stopRequested;
  private volatile boolean stopped;

  private ServerThread(Host host) {
    this.host = host;
  }

  public static ServerThread start(Twinwire twinwire, int port, long capacityBytes) {
    ServerThread thread = new ServerThread(twinwire.host());
    thread.host.startThread(
        "twinwire-memory-server", () -> thread.run(twinwire, port, capacityBytes));
    thread.await("the memory server to start", () -> thread.running != null || thread.stopped);
    if (thread.running == null && thread.failure instanceof RuntimeException cause) {
      throw cause;
    }
    thread.throwIfFailed();
    return thread;
  }

  public InetSocketAddress address() {
    return running().address;
  }

  public ServerStatistics statistics() {
    return running().service.statistics();
  }

  public Statistics workerStatistics() {
    return running().worker.statistics();
  }

  public void awaitStop() {
    await("the memory server to stop", () -> stopped);
  }

  public void stop() {
    stopRequested = true;
    running().worker.wake();
    awaitStop();
    throwIfFailed();
  }

  private void run(Twinwire twinwire, int port, long capacityBytes) {
    try (Worker worker = twinwire.newWorker()) {
      Service service = new Service(host, worker, capacityBytes);
      try (Listener listener = service.listen(port)) {
        running = new Running(worker, service, listener.address());
        waiters.forEach(host::unpark);
        while (!stopRequested) {
          service.turn();
        }
      }
      service.stop();
    } catch (RuntimeException | Error e) {
      failure = e;
    } finally {
      stopped = true;
      waiters.forEach(host::unpark);
    }
  }

  /** Waits without regard to interrupts, and leaves the flag as it would have been. */
  private void await(String what, BooleanSupplier done) {
    Thread self = Thread.currentThread();
    boolean interrupted = false;
    waiters.add(self);
    try {
      while (!done.getAsBoolean()) {
        interrupted |= Thread.interrupted();
        host.park(Host.UNLIMITED, () -> what);
      }
    } finally {
      waiters.remove(self);
      if (interrupted) {
        self.interrupt();
      }
    }
  }

  private void throwIfFailed() {
    if (failure != null) {
      throw new IllegalStateException("the memory server failed: " + failure, failure);
    }
  }

  private Running running() {
    return Objects.requireNonNull(running);
  }
}
