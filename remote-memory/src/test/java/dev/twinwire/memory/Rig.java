package dev.twinwire.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.memory.MemoryException.Reason;
import dev.twinwire.sim.Resources;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** A server and its clients on the simulator. Closing it checks that the server leaves nothing. */
final class Rig implements AutoCloseable {
  static final int PORT = 7000;
  static final long CAPACITY = 8 << 20;

  final Simulation sim = Simulation.create(1);
  final SimNode serverNode = sim.addNode("server");
  final SimNode clientNode = sim.addNode("client");
  final Twinwire context = open(clientNode);
  MemoryServer server;
  private Twinwire serverContext;

  Rig() {
    startServer();
  }

  static Twinwire open(SimNode node) {
    return Twinwire.open(node.backend(), Settings.defaults());
  }

  MemoryClient.Builder builder() {
    return MemoryClient.builder(context, server.address());
  }

  MemoryClient client() {
    return builder().build();
  }

  MemoryClient clientOn(SimNode node) {
    return MemoryClient.of(open(node), server.address());
  }

  void restartServer() {
    serverNode.kill();
    serverNode.restart();
    startServer();
  }

  /** Returns what a new incarnation finds, as text. */
  Map<String, String> recovered(String name) {
    try (Space space = client().recover(name)) {
      return contents(space);
    }
  }

  static Map<String, String> contents(Space space) {
    Map<String, String> contents = new TreeMap<>();
    space.blocks().forEach(block -> contents.put(block.tag(), text(block)));
    return contents;
  }

  static String text(Block block) {
    return new String(block.segment().toArray(ValueLayout.JAVA_BYTE), StandardCharsets.ISO_8859_1);
  }

  static Block allocate(Transaction tx, String tag, String text) {
    Block block = tx.allocate(tag, text.length());
    block.segment().copyFrom(bytes(text));
    return block;
  }

  static void overwrite(Transaction tx, Block block, long offset, String text) {
    tx.mark(block, offset, text.length());
    block.segment().asSlice(offset).copyFrom(bytes(text));
  }

  static MemorySegment bytes(String text) {
    return MemorySegment.ofArray(text.getBytes(StandardCharsets.ISO_8859_1));
  }

  static void commit(Space space, Consumer<Transaction> changes) {
    try (Transaction tx = space.begin()) {
      changes.accept(tx);
      tx.commit();
    }
  }

  static void assertFails(Reason reason, String mention, Runnable action) {
    assertThatThrownBy(action::run)
        .hasMessageContaining(mention)
        .isInstanceOfSatisfying(
            MemoryException.class, e -> assertThat(e.reason()).isEqualTo(reason));
  }

  @Override
  public void close() {
    try (sim) {
      context.close();
      server.close();
      serverContext.close();
      assertThat(server.statistics().usedBytes()).isZero();
      assertThat(server.statistics().keys()).isZero();
      assertThat(serverNode.resources()).isEqualTo(Resources.NONE);
      assertThat(sim.violations()).isEmpty();
    }
  }

  private void startServer() {
    serverContext = open(serverNode);
    server = MemoryServer.start(serverContext, PORT, CAPACITY);
  }
}
