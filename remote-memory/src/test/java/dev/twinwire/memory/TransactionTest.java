package dev.twinwire.memory;

import static dev.twinwire.memory.Rig.allocate;
import static dev.twinwire.memory.Rig.assertFails;
import static dev.twinwire.memory.Rig.commit;
import static dev.twinwire.memory.Rig.contents;
import static dev.twinwire.memory.Rig.overwrite;
import static dev.twinwire.memory.Rig.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.memory.MemoryException.Reason;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TransactionTest {
  private static final int MIB = 1 << 20;

  private final Rig rig = new Rig();
  private final MemoryClient client = rig.client();
  private final Space space = client.create("s");

  @AfterEach
  void close() {
    space.close();
    rig.close();
  }

  @Test
  void onlyMarkedRangesAreCommitted() {
    commit(space, tx -> allocate(tx, "a", "......"));
    commit(
        space,
        tx -> {
          space.block("a").segment().fill((byte) 'x');
          tx.mark(space.block("a"), 1, 2);
          tx.mark(space.block("a"), 4, 1);
        });
    assertThat(rig.recovered("s")).isEqualTo(Map.of("a", ".xx.x."));
  }

  @Test
  void aRollbackRestoresViewsTagsAndTheRoot() {
    commit(
        space,
        tx -> {
          tx.setRoot(allocate(tx, "a", "old"));
          allocate(tx, "b", "kept");
        });
    Transaction tx = space.begin();
    overwrite(tx, space.block("a"), 0, "new");
    overwrite(tx, space.block("b"), 0, "lost");
    tx.free("b");
    Block added = allocate(tx, "c", "added");
    tx.setRoot(added);
    assertThat(contents(space)).isEqualTo(Map.of("a", "new", "c", "added"));

    tx.close();

    assertThat(contents(space)).isEqualTo(Map.of("a", "old", "b", "kept"));
    assertThat(space.root()).contains(space.block("a"));
    assertThat(space.version()).isEqualTo(1);
    assertThatIllegalStateException()
        .isThrownBy(added::segment)
        .withMessageContaining("rolled back");
  }

  @Test
  void theRootSurvivesReplacementButNotRemoval() {
    commit(space, tx -> tx.setRoot(allocate(tx, "r", "1")));
    commit(
        space,
        tx -> {
          tx.free("r");
          allocate(tx, "r", "22");
        });
    assertThat(space.root().map(Rig::text)).contains("22");
    commit(space, tx -> tx.free("r"));
    commit(space, tx -> allocate(tx, "r", "333"));
    assertThat(space.root()).isEmpty();
  }

  @Test
  void wrongTagsAndSizesAreErrorsThatChangeNothing() {
    commit(space, tx -> allocate(tx, "a", "abc"));
    commit(
        space,
        tx -> {
          assertFails(Reason.DUPLICATE_TAG, "'a'", () -> tx.allocate("a", 1));
          assertFails(Reason.UNKNOWN_TAG, "'b'", () -> tx.free("b"));
          assertFails(Reason.UNKNOWN_TAG, "'b'", () -> space.block("b"));
          assertFails(Reason.SIZE_MISMATCH, "has 3 bytes, not 4", () -> space.block("a", 4));
          assertThatIllegalArgumentException().isThrownBy(() -> tx.allocate("", 1));
          assertThatIllegalArgumentException().isThrownBy(() -> tx.allocate("é".repeat(128), 1));
          assertThatIllegalArgumentException().isThrownBy(() -> tx.allocate("\ud800", 1));
          assertThatIllegalArgumentException().isThrownBy(() -> tx.allocate("b", -1));
          assertThatIndexOutOfBoundsException().isThrownBy(() -> tx.mark(space.block("a"), 2, 2));
        });
    assertThat(rig.recovered("s")).isEqualTo(Map.of("a", "abc"));
  }

  @Test
  void misuseThrows() {
    Transaction tx = space.begin();
    assertThatIllegalStateException().isThrownBy(space::begin);
    try (Space other = client.create("other")) {
      Block foreign = other.begin().allocate("x", 1);
      assertThatIllegalArgumentException().isThrownBy(() -> tx.mark(foreign));
    }
    tx.commit();
    assertThatIllegalStateException().isThrownBy(tx::commit).withMessageContaining("COMMITTED");
    assertThatThrownBy(CompletableFuture.runAsync(space::blocks)::join)
        .hasCauseInstanceOf(WrongThreadException.class);
    space.close();
    assertThatIllegalStateException().isThrownBy(space::blocks).withMessageContaining("closed");
  }

  @Test
  void aCommitCostsWhatChangedHoweverMuchIsStored() {
    commit(space, tx -> tx.allocate("a", 100));
    List<Long> whenSmall = costOfChanging(64);
    commit(
        space,
        tx -> {
          tx.free("a");
          tx.allocate("a", 4L * MIB);
          IntStream.range(0, 5000).forEach(i -> tx.allocate("filler" + i, 100));
        });

    long header = 26;
    assertThat(whenSmall)
        .as("calls, transfers, bytes sent, bytes applied")
        .containsExactly(1L, 1L, 64 + header, 64 + header);
    assertThat(costOfChanging(64)).isEqualTo(whenSmall);
    assertThat(costOfChanging(MIB)).endsWith(MIB + header, MIB + header);
  }

  @Test
  void aFullServerRefusesTheWholeCommitAndLeavesItOpen() {
    commit(space, tx -> allocate(tx, "a", "old"));
    long used = rig.server.statistics().usedBytes();
    Transaction tx = space.begin();
    overwrite(tx, space.block("a"), 0, "new");
    tx.allocate("fits", 2L * MIB);
    tx.allocate("too large", Rig.CAPACITY);

    assertFails(Reason.FULL, "of its " + Rig.CAPACITY, tx::commit);
    assertThat(rig.server.statistics().usedBytes()).isEqualTo(used);
    assertThat(client.list("s")).isEqualTo(Map.of("a", 3L));

    tx.free("too large");
    tx.commit();
    assertThat(rig.recovered("s")).containsOnlyKeys("a", "fits").containsEntry("a", "new");
  }

  @Test
  void stagingCountsAgainstCapacityButAFullServerTakesSmallChangesAndFrees() {
    commit(space, tx -> tx.allocate("a", Rig.CAPACITY - 4096));
    Block block = space.block("a");
    assertFails(
        Reason.FULL,
        "full",
        () -> commit(space, tx -> overwrite(tx, block, 0, "x".repeat(100_000))));
    assertThat(text(block).indexOf('x')).isEqualTo(-1);

    commit(space, tx -> overwrite(tx, block, 0, "y".repeat(10_000)));
    commit(space, tx -> tx.free("a"));
    assertThat(rig.server.statistics().usedBytes()).isLessThan(4096);
  }

  @Test
  void aServerThatCannotPinOrMapSaysSoAndChangesNothing() {
    long used = rig.server.statistics().usedBytes();
    rig.serverNode.refuseMapping(1);
    assertFails(Reason.FULL, "out of memory", () -> commit(space, tx -> tx.allocate("a", MIB)));
    rig.serverNode.setPinLimit(rig.server.workerStatistics().pinnedBytes() + MIB);
    assertFails(
        Reason.FULL, "cannot pin", () -> commit(space, tx -> tx.allocate("a", 6L * MIB).segment()));

    assertThat(rig.server.statistics().usedBytes()).isEqualTo(used);
    assertThat(client.list("s")).isEmpty();
  }

  @Test
  void freedMemoryIsZeroWhenItIsUsedAgain() {
    commit(
        space,
        tx -> {
          allocate(tx, "keeps the extent", "k");
          allocate(tx, "small", "s".repeat(1000));
          allocate(tx, "large", "l".repeat(MIB));
        });
    commit(space, tx -> List.of("small", "large").forEach(tx::free));
    long written = client.statistics().bytesWritten();
    commit(
        space,
        tx -> {
          tx.allocate("small", 1000);
          tx.allocate("large", MIB);
        });

    assertThat(client.statistics().bytesWritten())
        .as("the zeros are the server's own")
        .isEqualTo(written);
    assertThat(text(space.block("small"))).isEqualTo("\0".repeat(1000));
    assertThat(text(space.block("large")).chars().sum()).isZero();
  }

  @Test
  void manyTagsShareFewKeysAndFewTransfers() {
    commit(
        space,
        tx -> IntStream.range(0, 20_000).forEach(i -> allocate(tx, "t" + i, "%20d".formatted(i))));
    assertThat(rig.server.statistics().keys()).isLessThan(20);
    assertThat(client.statistics().transfers()).isLessThan(40);
    assertThat(rig.recovered("s"))
        .hasSize(20_000)
        .containsEntry("t19999", "%20d".formatted(19_999));
  }

  @Test
  void aSourceThatFailsChangesNothingAndIsAskedAgain() {
    MemorySegment data = Rig.bytes("0123456789".repeat(300_000));
    AtomicBoolean broken = new AtomicBoolean(true);
    long used = rig.server.statistics().usedBytes();
    Transaction tx = space.begin();
    Block block =
        tx.allocate(
            "a",
            data.byteSize(),
            (offset, into) -> {
              if (offset > 0 && broken.getAndSet(false)) {
                throw new IOException("bad sector");
              }
              into.copyFrom(data.asSlice(offset, into.byteSize()));
            });

    assertThatThrownBy(tx::commit)
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContaining("bad sector");
    assertThat(rig.server.statistics().usedBytes()).isEqualTo(used);
    tx.commit();

    MemorySegment tail = MemorySegment.ofArray(new byte[2_900_001]);
    block.read(99_999, tail);
    assertThat(tail.mismatch(data.asSlice(99_999))).isEqualTo(-1);
  }

  @Test
  void whatAnErrorLeftStagedIsNoPartOfTheNextCommit() {
    assertThatThrownBy(() ->
            commit(
                space,
                tx ->
                    tx.allocate(
                        "a",
                        1,
                        (_, _) -> {
                          throw new OutOfMemoryError("in the source");
                        })))
        .isInstanceOf(OutOfMemoryError.class);
    commit(space, tx -> allocate(tx, "b", "b"));
    assertThat(rig.recovered("s")).containsOnlyKeys("b");
  }

  private List<Long> costOfChanging(int bytes) {
    Runnable change = () -> commit(space, tx -> tx.mark(space.block("a"), 0, bytes));
    change.run(); // Loads the view and fetches the key.
    ClientStatistics before = client.statistics();
    long applied = rig.server.statistics().logBytes();
    change.run();
    ClientStatistics after = client.statistics();
    assertThat(after.bytesRead()).isEqualTo(before.bytesRead());
    return List.of(
        after.calls() - before.calls(),
        after.transfers() - before.transfers(),
        after.bytesWritten() - before.bytesWritten(),
        rig.server.statistics().logBytes() - applied);
  }
}
