package dev.twinwire.scenarios.threaded;

import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.harness.ForwardingBackend;
import dev.twinwire.scenarios.harness.ForwardingDevice;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Waiter;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A simulated process whose threads are counted, and whose device can throw an error. */
public final class WatchedBackend extends ForwardingBackend {
  /** The error that the device or a handler throws because the script says so. */
  public static final class Crash extends Error {
    public static final String TEXT = "the script says to crash";
    private static final long serialVersionUID = 1;

    public Crash() {
      super(TEXT, null, false, false);
    }
  }

  /** A thread that reads the clock this often within one instant will never let it move. */
  private static final int MOST_READINGS = 2_000_000;

  private final Stage stage;
  private final Function<String, List<InetAddress>> names;
  private final Set<Thread> threads = new LinkedHashSet<>();
  private @Nullable Device device;
  private boolean crashes;
  private long lastReading;
  private int readings;
  private long parks;

  /** Creates a backend whose name service knows a name if this function gives an address for it. */
  public WatchedBackend(Stage stage, Backend backend, Function<String, List<InetAddress>> names) {
    super(backend);
    this.stage = stage;
    this.names = names;
  }

  public boolean ownsCurrentThread() {
    return threads.contains(Thread.currentThread());
  }

  /** Returns how often a thread has waited through this host. */
  public long parks() {
    return parks;
  }

  /** Returns the names of the threads that have not ended. */
  public List<String> threads() {
    return threads.stream().map(Thread::getName).toList();
  }

  /** Makes the newest device throw a {@link Crash}, once, at whoever polls it next. */
  public void crash() {
    crashes = true;
    Objects.requireNonNull(device).wake();
  }

  @Override
  public Device open(@Nullable InetAddress address) {
    device = new Crashing(backend.open(address));
    return device;
  }

  @Override
  public long nanoTime() {
    long now = host.nanoTime();
    readings = now == lastReading ? readings + 1 : 0;
    lastReading = now;
    if (readings > MOST_READINGS) {
      readings = 0;
      stage.journal.fail(Check.HANG, "", "a thread spins, and never sleeps");
      throw new Crash();
    }
    return now;
  }

  @Override
  public Thread startThread(String name, Runnable body) {
    Thread thread = host.startThread(name, () -> live(body));
    threads.add(thread);
    return thread;
  }

  private void live(Runnable body) {
    stage.adoptThread();
    try {
      body.run();
    } catch (Crash _) {
      // The progress thread, or a blocking handler's, passes on what ended it.
    } finally {
      threads.remove(Thread.currentThread());
    }
  }

  @Override
  public void park(long timeoutNanos, Waiter waiter) {
    parks++;
    host.park(timeoutNanos, waiter);
  }

  @Override
  public List<InetAddress> resolve(String name) throws UnknownHostException {
    List<InetAddress> found = names.apply(name);
    if (found.isEmpty()) {
      throw new UnknownHostException(name);
    }
    return found;
  }

  private final class Crashing extends ForwardingDevice {

    Crashing(Device device) {
      super(device);
    }

    @Override
    public @Nullable Event pollEvent(long nowNanos) {
      strike();
      return device.pollEvent(nowNanos);
    }

    @Override
    public void await(long timeoutNanos, Waiter waiter) {
      strike();
      device.await(timeoutNanos, waiter);
    }

    private void strike() {
      if (crashes) {
        crashes = false;
        throw new Crash();
      }
    }
  }
}
