package dev.twinwire.properties.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.memory.Block;
import dev.twinwire.memory.MemoryClient;
import dev.twinwire.memory.MemoryException;
import dev.twinwire.memory.MemoryException.Reason;
import dev.twinwire.memory.MemoryServer;
import dev.twinwire.memory.SmallPages;
import dev.twinwire.memory.Space;
import dev.twinwire.memory.Transaction;
import dev.twinwire.sim.Resources;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Runs steps through one client process after another, beside the model. */
final class Lives {
  private static final String SPACE = "model";

  /** Small enough that some runs fill it. */
  private static final long CAPACITY = 256 << 10;

  private static final Settings SETTINGS =
      Settings.builder().sharedReceiveBuffers(8).packetWindow(4).build();

  private final Simulation sim;
  private final int pageEntries;
  private final Random paint = new Random(0);
  private final Queue<Step> steps = new ArrayDeque<>();
  private MemoryServer server;
  private MapModel committed = new MapModel();
  private MapModel working;
  private boolean inCommit;
  private SimNode node;
  private Space space;
  private Transaction tx;

  Lives(Simulation sim, int pageEntries) {
    this.sim = sim;
    this.pageEntries = pageEntries;
  }

  void run(List<Step> script) {
    steps.addAll(script);
    SimNode host = sim.addNode("server");
    try (Twinwire context = Twinwire.open(host.backend(), SETTINGS);
        MemoryServer started = MemoryServer.start(context, 0, CAPACITY)) {
      server = started;
      live(client -> client.create(SPACE).close());
      while (!steps.isEmpty()) {
        live(this::work);
      }
      live(client -> recover(client).destroy());
      assertThat(server.statistics().usedBytes()).isZero();
    }
    assertThat(host.resources()).isEqualTo(Resources.NONE);
  }

  /** Runs a process to its death. Every other one recovers lazily. */
  private void live(Consumer<MemoryClient> program) {
    node = sim.addNode();
    MemoryClient client =
        SmallPages.of(
                pageEntries,
                MemoryClient.builder(Twinwire.open(node.backend(), SETTINGS), server.address()))
            .lazy(node.index() % 2 == 1)
            .build();
    node.start("client", () -> program.accept(client)).join();
    node.kill();
  }

  private Space recover(MemoryClient client) {
    Space recovered = client.recover(SPACE);
    if (inCommit && recovered.version() == working.version) {
      committed = working;
    }
    inCommit = false;
    assertThat(recovered.version()).isEqualTo(committed.version);
    committed.verify(recovered);
    return recovered;
  }

  private void work(MemoryClient client) {
    space = recover(client);
    begin();
    while (!steps.isEmpty()) {
      switch (steps.remove()) {
        case Step.Allocate step -> allocate(step);
        case Step.Write step -> withBlock(step.pick(), tag -> write(tag, step));
        case Step.Free step -> withBlock(step.pick(), this::free);
        case Step.SetRoot step -> withBlock(step.pick(), this::setRoot);
        case Step.Commit _ -> commit();
        case Step.Rollback _ -> rollBack();
        case Step.BreakInCommit step -> commitThroughBreak(step.events());
        case Step.Crash _ -> {
          return;
        }
        case Step.CrashInCommit step -> {
          sim.afterEvents(step.events(), step.silently() ? node::powerOff : node::kill);
          commit();
          return;
        }
      }
    }
  }

  private void allocate(Step.Allocate step) {
    String tag = "t" + step.name();
    if (working.blocks.containsKey(tag)) {
      assertThatThrownBy(() -> tx.allocate(tag, step.size())).hasMessageContaining("already");
      return;
    }
    byte[] bytes = new byte[step.size()];
    Block block = tx.allocate(tag, bytes.length);
    if (step.filled()) {
      paint.nextBytes(bytes);
      block.segment().copyFrom(MemorySegment.ofArray(bytes));
    }
    working.blocks.put(tag, bytes);
  }

  private void write(String tag, Step.Write step) {
    byte[] bytes = working.blocks.get(tag).clone();
    int offset = step.offset() % (bytes.length + 1);
    byte[] change = new byte[Math.min(step.length(), bytes.length - offset)];
    paint.nextBytes(change);
    System.arraycopy(change, 0, bytes, offset, change.length);
    working.blocks.put(tag, bytes);
    space.block(tag).segment().asSlice(offset).copyFrom(MemorySegment.ofArray(change));
    tx.mark(space.block(tag), offset, change.length);
  }

  private void free(String tag) {
    tx.free(tag);
    working.blocks.remove(tag);
  }

  private void setRoot(String tag) {
    tx.setRoot(space.block(tag));
    working.root = tag;
  }

  private void withBlock(int pick, Consumer<String> action) {
    if (!working.blocks.isEmpty()) {
      action.accept(working.pick(pick));
    }
  }

  private void commit() {
    inCommit = true;
    try {
      tx.commit();
      committed = working;
      inCommit = false;
      begin();
    } catch (MemoryException e) {
      if (e.reason() != Reason.FULL) {
        throw e;
      }
      inCommit = false;
    }
  }

  private void commitThroughBreak(int events) {
    AtomicBoolean armed = new AtomicBoolean(true);
    sim.afterEvents(
        events,
        () -> {
          if (armed.get()) {
            node.failQueuePair(0);
          }
        });
    try {
      tx.commit();
    } catch (MemoryException e) {
      assertThat(e.reason()).isIn(Reason.FULL, Reason.DISCONNECTED, Reason.IN_DOUBT);
    }
    armed.set(false);
    space.reconnect();
    if (tx.state() == Transaction.State.COMMITTED) {
      committed = working;
      begin();
    }
    assertThat(server.statistics().commits()).isEqualTo(committed.version);
  }

  private void rollBack() {
    working.verify(space);
    tx.rollback();
    committed.verify(space);
    begin();
  }

  private void begin() {
    tx = space.begin();
    working = committed.next();
  }
}
