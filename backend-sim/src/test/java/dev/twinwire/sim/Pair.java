package dev.twinwire.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.Event;

/** Two connected nodes. */
final class Pair implements AutoCloseable {
  final Simulation sim;
  final End a;
  final End b;
  final Acceptor acceptor;

  Pair(Simulation.Builder builder) {
    sim = builder.build();
    a = new End(sim.addNode("a"));
    b = new End(sim.addNode("b"));
    acceptor = b.device.listen(End.PORT);
  }

  static Pair manual(long seed) {
    return new Pair(Simulation.builder().seed(seed).manual(true).trace(true)).connect();
  }

  Pair connect() {
    a.dial(b.node);
    b.acceptNext();
    assertThat(a.awaitEvent()).isInstanceOf(Event.Established.class);
    assertThat(b.awaitEvent()).isInstanceOf(Event.Established.class);
    return this;
  }

  Link link() {
    return sim.link(a.node, b.node);
  }

  void stepUntil(TraceEvent.Kind kind) {
    while (sim.trace().stream().noneMatch(event -> event.kind() == kind)) {
      assertThat(sim.step()).isTrue();
    }
  }

  @Override
  public void close() {
    sim.close();
  }
}
