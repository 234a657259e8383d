package dev.twinwire.release.wire;

import static dev.twinwire.release.wire.Common.expect;
import static dev.twinwire.release.wire.Common.fill;
import static dev.twinwire.release.wire.Common.verify;

import dev.twinwire.Twinwire;
import dev.twinwire.memory.Block;
import dev.twinwire.memory.MemoryClient;
import dev.twinwire.memory.MemoryException;
import dev.twinwire.memory.Space;
import dev.twinwire.memory.Transaction;
import java.util.Map;
import java.util.stream.Collectors;

/** One turn on a space in remote memory: checks what the last turn left, and changes it. */
public final class Ledger {
  private static final String SPACE = "ledger";

  /** More than one page of the directory. */
  private static final int ENTRIES = 1_100;

  /** A change to the small block fits the connection's own log, and one to the large does not. */
  private static final int SMALL_BYTES = 100;

  private static final int LARGE_BYTES = 3 << 20;

  private Ledger() {}

  /** Takes the server's HOST:PORT and the number of the turn, from 0. */
  public static void main(String[] args) {
    int turn = Integer.parseInt(args[1]);
    try (Twinwire twinwire = Common.open()) {
      MemoryClient client = MemoryClient.of(twinwire, Common.address(args[0]));
      try (Space space = turn == 0 ? create(client) : recover(client, turn - 1)) {
        change(space, turn);
      }
      refused(MemoryException.Reason.SPACE_EXISTS, () -> client.create(SPACE).close());
      refused(MemoryException.Reason.NO_SUCH_SPACE, () -> client.recover("another").close());
    }
  }

  private static Space create(MemoryClient client) {
    Space space = client.create(SPACE);
    try (Transaction tx = space.begin()) {
      tx.allocate("small", SMALL_BYTES);
      tx.allocate("large", LARGE_BYTES);
      for (int i = 0; i < ENTRIES; i++) {
        fill(tx.allocate("entrée " + i, i + 1).segment(), i);
      }
      tx.commit();
    }
    return space;
  }

  private static Space recover(MemoryClient client, int last) {
    Map<String, Long> listed = client.list(SPACE);
    Space space = client.recover(SPACE);
    expect(
        listed,
        space.blocks().stream().collect(Collectors.toMap(Block::tag, Block::size)),
        "the blocks");
    expect(ENTRIES + 2, listed.size(), "the number of blocks");
    expect(1 + 2 * (last + 1L), space.version(), "the number of commits");
    expect("turn " + last, space.root().orElseThrow().tag(), "the root");
    verify(space.block("small").segment(), last, SMALL_BYTES);
    verify(space.block("large").segment(), last, LARGE_BYTES);
    for (int i = last + 1; i < ENTRIES; i++) {
      verify(space.block("entrée " + i).segment(), i, i + 1);
    }
    return space;
  }

  private static void change(Space space, int turn) {
    try (Transaction tx = space.begin()) {
      overwrite(tx, space.block("small"), turn);
      tx.commit();
    }
    try (Transaction tx = space.begin()) {
      overwrite(tx, space.block("large"), turn);
      tx.free("entrée " + turn);
      tx.setRoot(tx.allocate("turn " + turn, 1));
      tx.commit();
    }
    try (Transaction tx = space.begin()) {
      overwrite(tx, space.block("large"), -1);
      tx.rollback();
    }
    verify(space.block("large").segment(), turn, LARGE_BYTES);
  }

  private static void overwrite(Transaction tx, Block block, long key) {
    tx.mark(block);
    fill(block.segment(), key);
  }

  private static void refused(MemoryException.Reason reason, Runnable attempt) {
    try {
      attempt.run();
    } catch (MemoryException e) {
      expect(reason, e.reason(), "the reason for '" + e.getMessage() + "'");
      return;
    }
    throw new AssertionError("the server should have answered " + reason);
  }
}
