package dev.twinwire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.core.inspect.Inspection;
import dev.twinwire.sim.Profile;
import dev.twinwire.sim.Simulation;
import dev.twinwire.spi.Backend;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A server and its clients on the simulator, driven by the test's thread. */
final class Crowd implements AutoCloseable {
  final Simulation simulation;
  final Worker server;
  final InetSocketAddress address;

  /** The workers that make progress. Take one out to freeze its process. */
  final List<Worker> running = new ArrayList<>();

  private final List<Worker> all = new ArrayList<>();

  Crowd(Settings.Builder settings) {
    this(settings, UnaryOperator.identity());
  }

  Crowd(Settings.Builder settings, UnaryOperator<Backend> wrapper) {
    this(Simulation.create(1, Profile.strict()), settings, wrapper);
  }

  /** The server is the simulation's first node. */
  Crowd(Simulation simulation, Settings.Builder settings, UnaryOperator<Backend> wrapper) {
    this.simulation = simulation;
    server = worker(wrapper.apply(simulation.addNode().backend()), settings);
    address = server.listen(0, Incoming::accept).address();
  }

  Worker worker(Settings.Builder settings) {
    return worker(simulation.addNode().backend(), settings);
  }

  Worker worker(Backend backend, Settings.Builder settings) {
    Worker worker = Twinwire.open(backend, settings.build()).newWorker();
    running.add(worker);
    all.add(worker);
    return worker;
  }

  /** Connects a new worker with default settings. */
  Endpoint client() {
    return connect(worker(Settings.builder()));
  }

  Endpoint connect(Worker from) {
    Endpoint endpoint = from.connect(address);
    settle();
    assertThat(endpoint.state()).isEqualTo(Endpoint.State.OPEN);
    return endpoint;
  }

  List<Endpoint> connect(Worker from, int count) {
    List<Endpoint> endpoints = Stream.generate(() -> from.connect(address)).limit(count).toList();
    settle();
    assertThat(endpoints).extracting(Endpoint::state).containsOnly(Endpoint.State.OPEN);
    return endpoints;
  }

  void settle() {
    run(Duration.ofSeconds(1));
  }

  void run(Duration time) {
    run(time, running);
    running.forEach(worker -> assertThat(((Inspection) worker).checkInvariants()).isEmpty());
  }

  /** Lets time pass for all but the server, which is in the callback that calls this. */
  void work(Duration time) {
    run(time, running.stream().filter(worker -> !worker.equals(server)).toList());
  }

  private void run(Duration time, List<Worker> workers) {
    Duration end = simulation.elapsed().plus(time);
    while (simulation.elapsed().compareTo(end) < 0) {
      if (workers.stream().mapToInt(Worker::progress).sum() == 0) {
        long left = Math.max(0, end.minus(simulation.elapsed()).toNanos());
        simulation.advance(
            Duration.ofNanos(Math.min(simulation.nanosToNextEvent(), Math.min(left, 10_000_000))));
      }
    }
  }

  static MemorySegment body(int bytes) {
    return MemorySegment.ofArray(new byte[bytes]);
  }

  static Pair.Slot call(Endpoint endpoint, int handlerId, int bytes) {
    Pair.Slot slot = new Pair.Slot();
    endpoint.call(handlerId, body(bytes), slot);
    return slot;
  }

  @Override
  public void close() {
    try (simulation) {
      all.forEach(Worker::close);
      assertThat(simulation.violations()).isEmpty();
    }
  }
}
