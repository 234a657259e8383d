package dev.twinwire.testkit;

import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.BackendProvider;
import dev.twinwire.spi.Host;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.ServiceLoader;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.opentest4j.TestAbortedException;

/** A real backend, with one instance of it for each node, all in this process. */
final class RealStage implements Stage {
  private static final Duration CLEAN_UP_TIME = Duration.ofSeconds(2);

  private final BackendProvider provider;
  private final Queue<Thread> threads = new ConcurrentLinkedQueue<>();

  RealStage(Options options) {
    List<BackendProvider> known = new ArrayList<>();
    ServiceLoader.load(BackendProvider.class).forEach(known::add);
    provider =
        known.stream()
            .filter(candidate -> candidate.name().equals(options.backend()))
            .findFirst()
            .orElseThrow(() ->
                new ExtensionConfigurationException(
                    "twinwire.backend is "
                        + options.backend()
                        + ", but the test's dependencies have only "
                        + known.stream().map(BackendProvider::name).sorted().toList()));
  }

  @Override
  public Machine addMachine(String name) {
    return new RealMachine(name, provider.create());
  }

  @Override
  public Simulation simulation(String neededFor) {
    throw onlySimulated(neededFor);
  }

  private TestAbortedException onlySimulated(String what) {
    return new TestAbortedException(what + " needs the simulator, and this is " + provider.name());
  }

  /** Closing ends the waits that an interrupt does not. Each runs alone, as it may be stuck too. */
  @Override
  public void abandon(List<Runnable> cleanUps) {
    threads.forEach(Thread::interrupt);
    cleanUps.forEach(cleanUp -> threads.add(Host.system().startThread("clean-up", cleanUp)));
    long start = System.nanoTime();
    try {
      for (Thread thread : threads) {
        thread.join(CLEAN_UP_TIME.minusNanos(System.nanoTime() - start));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    // The audit has closed everything, and a real device keeps no record of misuse.
  }

  private final class RealMachine implements Machine {
    private final String name;
    private final Backend backend;

    RealMachine(String name, Backend backend) {
      this.name = name;
      this.backend = backend;
    }

    @Override
    public Backend backend() {
      return backend;
    }

    @Override
    public boolean isAlive() {
      return true;
    }

    @Override
    public Running start(String program, Runnable body) {
      Thread thread = backend.host().startThread(name + "/" + program, body);
      threads.add(thread);
      return new RealRunning(thread);
    }

    @Override
    public SimNode simulated(String neededFor) {
      throw onlySimulated(neededFor);
    }
  }

  private record RealRunning(Thread thread) implements Running {
    @Override
    public boolean isDone() {
      return !thread.isAlive();
    }

    @Override
    public void join() throws InterruptedException {
      thread.join();
    }
  }
}
