package dev.twinwire.memory;

import static dev.twinwire.memory.Rig.allocate;
import static dev.twinwire.memory.Rig.assertFails;
import static dev.twinwire.memory.Rig.commit;
import static dev.twinwire.memory.Rig.contents;
import static dev.twinwire.memory.Rig.overwrite;
import static dev.twinwire.memory.Rig.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import dev.twinwire.memory.MemoryException.Reason;
import dev.twinwire.memory.wire.Protocol;
import dev.twinwire.memory.wire.Reply;
import dev.twinwire.sim.Link;
import dev.twinwire.sim.Program;
import dev.twinwire.sim.SimNode;
import dev.twinwire.spi.TransportException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RecoveryTest {
  private final Rig rig = new Rig();
  private final MemoryClient client = rig.client();
  private final Space space = client.create("s");

  @BeforeEach
  void store() {
    commit(space, tx -> tx.setRoot(allocate(tx, "a", "old")));
  }

  @AfterEach
  void close() {
    space.close();
    rig.close();
  }

  @Test
  void creatingNeverRecoversAndRecoveringNeverCreates() {
    assertFails(Reason.SPACE_EXISTS, "recover", () -> client.create("s"));
    assertFails(Reason.NO_SUCH_SPACE, "'t'", () -> client.recover("t"));
    assertThat(rig.server.statistics().spaces()).isEqualTo(1);
    assertThat(rig.server.statistics().fencings()).isZero();
  }

  @Test
  void aRestartedServerIsNeverTakenForAnEmptySpace() {
    SpaceId id = space.id();
    rig.restartServer();
    rig.sim.advance(Duration.ofSeconds(30));

    assertFails(Reason.NO_SUCH_SPACE, "restarted, 30 s ago", () -> rig.client().recover("s"));
    assertFails(Reason.NO_SUCH_SPACE, "restarted", () -> rig.client().list("s"));
    rig.client().create("s").close();
    assertFails(Reason.SERVER_RESTARTED, "lost", () -> rig.client().recover(id));
    assertFails(
        Reason.SERVER_RESTARTED, "lost", () -> commit(space, tx -> allocate(tx, "b", "new")));
    assertFails(Reason.SERVER_RESTARTED, "lost", space::reconnect);
  }

  @Test
  void aDestroyedSpaceGivesBackEverythingAndItsIdOpensNoSuccessor() {
    space.destroy();
    assertThat(rig.server.statistics().usedBytes()).isZero();
    client.create("s").close();
    assertFails(Reason.NO_SUCH_SPACE, "destroyed", () -> client.recover(space.id()));
  }

  @Test
  void aFencedClientCannotTakeTheSpaceBack() {
    try (Space successor = client.recover(space.id())) {
      rig.sim.advance(Duration.ofSeconds(1));
      assertFails(
          Reason.FENCED, "newer client", () -> commit(space, tx -> allocate(tx, "b", "late")));
      assertFails(Reason.FENCED, "newer client", space::reconnect);
      commit(successor, tx -> overwrite(tx, successor.root().orElseThrow(), 0, "new"));
    }
    assertFails(Reason.FENCED, "newer client", space::reconnect);
    assertThat(rig.recovered("s")).isEqualTo(Map.of("a", "new"));
  }

  @Test
  void writesThatAreHeldUpCannotLandOnceTheSpaceIsRecovered() {
    for (int events = 1; events < 60; events += 4) {
      SimNode slow = rig.sim.addNode();
      Link path = rig.sim.link(slow, rig.serverNode);
      int stallAfter = events;
      AtomicBoolean stalled = new AtomicBoolean();
      Program zombie =
          slow.start(
              "zombie",
              () -> {
                try (Space old = rig.clientOn(slow).recover("s")) {
                  Transaction tx = old.begin();
                  allocate(tx, "late", "z".repeat(200_000));
                  rig.sim.afterEvents(
                      stallAfter,
                      () -> {
                        path.stall();
                        stalled.set(true);
                      });
                  assertThatThrownBy(tx::commit).isInstanceOf(MemoryException.class);
                }
              });
      while (!stalled.get()) {
        rig.sim.step();
      }
      try (Space successor = client.recover("s")) {
        assertThat(contents(successor)).containsOnlyKeys("a");
        commit(successor, tx -> tx.allocate("fresh", 200_000));
        path.resume();
        zombie.join();
        assertThat(text(successor.block("fresh")).indexOf('z')).isEqualTo(-1);
        commit(successor, tx -> tx.free("fresh"));
      }
    }
    assertThat(rig.server.statistics().abandonedCommits()).isPositive();
  }

  @Test
  void aCommitInDoubtIsResolvedEitherWay() {
    Set<Transaction.State> resolutions = EnumSet.noneOf(Transaction.State.class);
    Block block = space.block("a");
    for (int events = 1; events < 30; events++) {
      commit(space, tx -> overwrite(tx, block, 0, "old"));
      long version = space.version();
      AtomicBoolean armed = new AtomicBoolean(true);
      rig.sim.afterEvents(
          events,
          () -> {
            if (armed.get()) {
              rig.clientNode.failQueuePair(0);
            }
          });
      Transaction tx = space.begin();
      try (tx) {
        overwrite(tx, block, 0, "new");
        tx.commit();
      } catch (MemoryException e) {
        assertThat(e.reason()).isEqualTo(Reason.IN_DOUBT);
        assertFails(Reason.IN_DOUBT, "reconnect", space::begin);
        space.reconnect();
        resolutions.add(tx.state());
      }
      armed.set(false);
      rig.sim.advance(Duration.ofSeconds(1));
      boolean committed = tx.state() == Transaction.State.COMMITTED;
      assertThat(text(block)).isEqualTo(committed ? "new" : "old");
      assertThat(space.version())
          .isEqualTo(version + (committed ? 1 : 0))
          .isEqualTo(rig.server.statistics().commits());
    }
    assertThat(resolutions)
        .containsExactly(Transaction.State.COMMITTED, Transaction.State.ROLLED_BACK);
  }

  @Test
  void aRollbackWithNoServerIsFinishedOnceThereIsOne() {
    Transaction tx = space.begin();
    overwrite(tx, space.block("a"), 0, "new");
    rig.sim.link(rig.clientNode, rig.serverNode).partition();
    assertFails(Reason.DISCONNECTED, "no answer", tx::rollback);
    assertThat(tx.state()).isEqualTo(Transaction.State.ROLLED_BACK);

    assertFails(Reason.DISCONNECTED, "no answer", space.block("a")::segment);

    rig.sim.link(rig.clientNode, rig.serverNode).heal();
    assertThat(contents(space)).isEqualTo(Map.of("a", "old"));
  }

  @Test
  void aConnectionLostBetweenCommitsLeavesNothingInDoubt() {
    rig.sim.link(rig.clientNode, rig.serverNode).partition();
    rig.sim.advance(Duration.ofMinutes(10));
    assertThat(rig.server.statistics().connections()).isZero();
    rig.sim.link(rig.clientNode, rig.serverNode).heal();

    commit(space, tx -> overwrite(tx, space.block("a"), 0, "new"));
    assertThat(rig.recovered("s")).isEqualTo(Map.of("a", "new"));
  }

  @Test
  void listingAndPoliteRecoveryDisturbNobody() {
    assertThat(client.list("s")).isEqualTo(Map.of("a", 3L));
    assertFails(Reason.IN_USE, "'s'", () -> rig.builder().takeOver(false).build().recover("s"));
    commit(space, tx -> allocate(tx, "b", ""));
    assertThat(rig.server.statistics().fencings()).isZero();
  }

  @Test
  void theCapacityIsToldWithoutDisturbingTheHolder() {
    assertThat(client.capacityBytes()).hasValue(Rig.CAPACITY);
    assertThat(rig.server.statistics().fencings()).isZero();
  }

  @Test
  void aServerThatDoesNotKnowTheQuestionHasNoKnownCapacity() {
    Reply refusal = new Reply.Failed(Reason.PROTOCOL, "the kind of request is unknown");
    try (Twinwire context = Rig.open(rig.sim.addNode());
        SharedWorker older = context.newSharedWorker()) {
      older.handle(Protocol.HANDLER, call -> call.reply(refusal.encode()));
      assertThat(MemoryClient.of(rig.context, older.listen(0).address()).capacityBytes()).isEmpty();
    }
  }

  @Test
  void lazyRecoveryFetchesOnlyWhatIsUsed() {
    commit(space, tx -> allocate(tx, "b", "unused"));
    MemoryClient lazy = rig.builder().lazy(true).build();
    try (Space recovered = lazy.recover("s")) {
      assertThat(recovered.root().map(Rig::text)).contains("old");
      assertThat(recovered.find("c")).isEmpty();
      assertFails(Reason.DUPLICATE_TAG, "'b'", () -> commit(recovered, tx -> tx.allocate("b", 1)));
      assertThat(lazy.statistics().bytesRead()).isEqualTo(3);
      assertThat(lazy.statistics().pages()).isZero();
    }
  }

  @Test
  void pagesOfLongTagsAreCutShortAndTheListingGoesOn() {
    commit(
        space, tx -> IntStream.range(0, 1100).forEach(i -> tx.allocate("%255d".formatted(i), 0)));
    assertThat(client.list("s")).hasSize(1101);
    assertThat(client.statistics().pages()).isGreaterThan(2);
  }

  @Test
  void anInterruptEndsACallAndLeavesTheSpaceUsable() {
    Transaction tx = space.begin();
    allocate(tx, "b", "new");
    Thread.currentThread().interrupt();
    assertFails(Reason.DISCONNECTED, "cancelled", tx::commit);
    assertThat(Thread.interrupted()).isTrue();
    tx.commit();
    assertThat(rig.recovered("s")).isEqualTo(Map.of("a", "old", "b", "new"));
  }

  @Test
  void aPortThatIsTakenOrDeadIsAClearError() {
    assertThatThrownBy(() -> MemoryServer.start(Rig.open(rig.serverNode), Rig.PORT, 1))
        .isInstanceOf(TransportException.class);
    InetSocketAddress nobody = new InetSocketAddress(rig.serverNode.address(), Rig.PORT + 1);
    assertFails(
        Reason.DISCONNECTED,
        ":7001 (unreachable",
        () -> MemoryClient.of(rig.context, nobody).recover("s"));
  }
}
