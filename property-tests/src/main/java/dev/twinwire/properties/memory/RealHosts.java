package dev.twinwire.properties.memory;

import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.memory.MemoryException;
import dev.twinwire.scenarios.conformance.Check;
import dev.twinwire.sim.faults.FaultyBackend;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Capability;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * A context for each process, all on one real device. Events are the client's posts, and a client
 * dies when its device does.
 */
final class RealHosts implements Hosts {
  /** A commit takes a few posts, where it takes dozens of the simulator's events. */
  private static final int EVENTS_PER_POST = 12;

  private final Backend backend;
  private final Settings settings;
  private final FaultyBackend server;

  /** Frees the clients that have died. Until then their server hears nothing of it. */
  private final List<Runnable> burials = new ArrayList<>();

  private FaultyBackend client;
  private boolean crashed;
  private boolean silently;

  RealHosts(Backend backend, boolean windows, Settings settings) {
    this.backend = backend;
    this.settings = settings;
    server = new FaultyBackend(backend);
    client = new FaultyBackend(backend);
    if (!windows) {
      server.remove(Capability.MEMORY_WINDOWS);
    }
  }

  @Override
  public Twinwire openServer() {
    return Twinwire.open(server, settings);
  }

  @Override
  public void live(Consumer<Twinwire> program, Runnable remains) {
    client = new FaultyBackend(backend);
    crashed = false;
    silently = false;
    Twinwire context = Twinwire.open(client, settings);
    try {
      program.accept(context);
    } catch (MemoryException e) {
      if (!crashed) {
        throw e;
      }
    } finally {
      bury();
      burials.add(remains);
      burials.add(context::close);
      if (silently) {
        client.silenceDevices();
      } else {
        bury();
      }
    }
  }

  private void bury() {
    while (!burials.isEmpty()) {
      burials.removeFirst().run();
    }
  }

  @Override
  public void crashAfter(int events, boolean silently) {
    this.silently = silently;
    after(
        events,
        () -> {
          crashed = true;
          client.failDevices();
        });
  }

  @Override
  public Runnable breakAfter(int events) {
    after(events, () -> client.failQueuePair(0));
    return client.posts()::off;
  }

  private void after(int events, Runnable harm) {
    client.posts().whenFired(harm);
    client.posts().once(1 + events / EVENTS_PER_POST);
  }

  @Override
  public void close() {
    bury();
    Check.equal("what the server has left", List.of(), server.leaks());
  }
}
