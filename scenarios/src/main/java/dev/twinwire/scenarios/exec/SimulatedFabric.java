package dev.twinwire.scenarios.exec;

import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.Words;
import dev.twinwire.sim.DmaObserver;
import dev.twinwire.sim.Profile;
import dev.twinwire.sim.ScriptedArena;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import dev.twinwire.sim.TraceEvent;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Mapping;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The simulator, stepped by hand. */
final class SimulatedFabric implements Fabric {
  private static final long QUIET_NANOS = 5_000_000;

  /** With wrapping counters, the clock wraps this long into the run. */
  private static final long WRAP_NANOS = 500_000;

  final Simulation simulation;

  private final Journal journal;
  private final Map<String, SimNode> nodes = new HashMap<>();
  private final long originNanos;

  SimulatedFabric(Header header, Journal journal) {
    this.journal = journal;
    this.originNanos =
        header.modes().contains(Header.Mode.WRAP_COUNTERS) ? Long.MAX_VALUE - WRAP_NANOS : 0;
    this.simulation =
        Simulation.builder()
            .seed(header.seed())
            .profile(Profile.named(header.device().name()))
            .manual(true)
            .singleThreaded(true)
            .trace(journal.isTraced())
            .clockOrigin(originNanos)
            .build();
  }

  SimNode node(String name) {
    return Objects.requireNonNull(nodes.get(name));
  }

  void observe(DmaObserver observer) {
    simulation.observeDma(observer);
  }

  @Override
  public Backend start(String name) {
    SimNode node = nodes.get(name);
    if (node == null) {
      node = simulation.addNode(name);
      nodes.put(name, node);
    } else if (node.isAlive()) {
      // What was planned for an earlier life would strike one that knows nothing of it.
      node.clearPlannedFaults();
    } else {
      node.restart();
    }
    return node.backend();
  }

  @Override
  public @Nullable InetAddress address() {
    return null;
  }

  @Override
  public SimulatedFabric simulator() {
    return this;
  }

  @Override
  public long elapsedNanos() {
    return simulation.nanoTime() - originNanos;
  }

  @Override
  public void advance(long nanos) {
    simulation.advance(Duration.ofNanos(nanos));
  }

  @Override
  public long quietNanos() {
    return QUIET_NANOS;
  }

  @Override
  @SuppressWarnings("MustBeClosedChecker") // The pages own the arena.
  public Pages map(String node, long bytes, boolean automatic) {
    ScriptedArena arena = node(node).newArena();
    return new Pages(
        arena.allocate(bytes, Long.BYTES),
        () -> {
          if (!automatic) {
            arena.close();
          }
          return !automatic || arena.collect();
        });
  }

  /** Returns pages at an address that no closed arena has had. */
  Pages mapFresh(String node, long bytes) {
    Mapping mapping = node(node).backend().host().map(bytes);
    return new Pages(
        mapping.segment(),
        () -> {
          mapping.close();
          return true;
        });
  }

  @Override
  public void close() {
    simulation.close();
    journal.digest(simulation.digest());
    List<SimNode> byIndex = simulation.nodes();
    List<Moment> moments = new ArrayList<>();
    for (TraceEvent event : simulation.trace()) {
      String node = event.node() == TraceEvent.NO_NODE ? "" : byIndex.get(event.node()).name();
      moments.add(moment(event, node));
    }
    journal.merge(moments);
  }

  private static Moment moment(TraceEvent event, String node) {
    Moment.Sort sort =
        switch (event.kind()) {
          case POST -> Moment.Sort.POST;
          case DMA_READ, DMA_WRITE -> Moment.Sort.DMA;
          case COMPLETION -> Moment.Sort.COMPLETION;

          case REGISTER -> Moment.Sort.REGION_BEGINS;
          case DEREGISTER -> Moment.Sort.REGION_ENDS;
          default -> Moment.Sort.EVENT;
        };
    String what = (Words.of(event.kind()) + " " + event.text()).strip();
    String text =
        switch (event.kind()) {
          case POST, ACK, COMPLETION ->
              "%s, %d bytes, queue pair %d, work 0x%x"
                  .formatted(what, event.bytes(), event.subject(), event.id());
          case DMA_READ, DMA_WRITE, REGISTER, DEREGISTER ->
              "%s %d bytes at 0x%x, key %d"
                  .formatted(what, event.bytes(), event.id(), event.subject());
          case MAP, UNMAP -> "%s, %d bytes at 0x%x".formatted(what, event.bytes(), event.subject());
          case QUEUE_PAIR, CONNECTION -> what + ", queue pair " + event.subject();
          default -> what;
        };
    return new Moment(event.nanos(), node, sort, event.subject(), text);
  }
}
