package dev.twinwire.memory;

import dev.twinwire.memory.MemoryException.Reason;
import dev.twinwire.memory.client.Mover;
import dev.twinwire.memory.client.Ranges;
import dev.twinwire.memory.client.Remote;
import dev.twinwire.memory.wire.Change;
import dev.twinwire.memory.wire.Location;
import dev.twinwire.memory.wire.Protocol;
import dev.twinwire.memory.wire.Request;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Allocations, frees and changed ranges that take effect together or not at all, wherever the
 * program dies. Nothing reaches the server before {@link #commit}. The rules of {@link Space}
 * apply.
 */
public final class Transaction implements AutoCloseable {
  /** The stages of a transaction's life. */
  public enum State {
    /** It takes changes. */
    OPEN,
    /** The connection broke in its commit. {@link Space#reconnect} moves it on. */
    IN_DOUBT,
    /** The server has applied it. */
    COMMITTED,
    /** It had no effect. */
    ROLLED_BACK
  }

  private final Space space;
  private final Map<String, Block> allocated = new LinkedHashMap<>();
  private final Map<String, Block> freed = new LinkedHashMap<>();
  private final Map<Block, Ranges> marked = new LinkedHashMap<>();
  private String root;
  private boolean rootFreed;
  private State state = State.OPEN;
  private boolean closedInDoubt;

  Transaction(Space space, String root) {
    this.space = space;
    this.root = root;
  }

  /** Returns its stage. */
  public State state() {
    return state;
  }

  /**
   * Allocates a block of zeros. All that its view holds at the commit is stored, with no marking.
   *
   * @param tag 1 to 255 bytes of UTF-8; it may be one that this transaction has freed
   * @throws MemoryException {@code DUPLICATE_TAG}
   */
  public Block allocate(String tag, long size) {
    return add(tag, size, null);
  }

  /**
   * Like {@link #allocate(String, long)}, but the commit streams the contents from a source, on the
   * space's thread. The source must stay usable until the transaction has ended.
   */
  public Block allocate(String tag, long size, Block.Source contents) {
    return add(tag, size, Objects.requireNonNull(contents, "contents"));
  }

  /**
   * Frees a block. If it is the root, and its tag is not allocated again, the space has no root.
   *
   * @throws MemoryException {@code UNKNOWN_TAG}
   */
  public void free(String tag) {
    requireOpen();
    Block block = space.block(tag);
    rootFreed |= tag.equals(root);
    if (allocated.remove(tag) != null) {
      block.end();
    } else {
      freed.put(tag, block);
    }
  }

  /**
   * Marks a range of a block's view as changed, before or after changing it. The commit sends the
   * marked ranges and nothing else; a rollback restores them and nothing else.
   *
   * @throws IndexOutOfBoundsException if the range is outside the block
   */
  public void mark(Block block, long offset, long length) {
    requireMember(block);
    Objects.checkFromIndexSize(offset, length, block.size());
    if (block.state() == Block.State.STORED) {
      block.segment();
      marked.computeIfAbsent(block, _ -> new Ranges()).add(offset, length);
    }
  }

  /** Marks a whole block as changed. */
  public void mark(Block block) {
    mark(block, 0, block.size());
  }

  /** Names the block that recovery starts from. */
  public void setRoot(Block block) {
    requireMember(block);
    root = block.tag();
    rootFreed = false;
  }

  /**
   * Stages everything on the server, which then applies it in one step. If this throws anything but
   * {@code IN_DOUBT}, nothing has changed there and the transaction is still open.
   *
   * <p>The marked ranges travel in a log, where each costs its bytes, its tag and 25 bytes more. If
   * the transaction only changes blocks and its log has at most 32 KiB, the commit is one write and
   * one call, in one round trip. A longer log needs staging memory for all of it, which counts
   * towards the server's capacity.
   *
   * @throws MemoryException {@code FULL}, {@code DISCONNECTED}, {@code IN_DOUBT}, {@code FENCED},
   *     {@code SERVER_RESTARTED}
   * @throws UncheckedIOException if a {@link Block.Source} fails
   */
  public void commit() {
    requireOpen();
    Remote remote = space.connected();
    Request.Commit request;
    try {
      request = stage(remote);
    } catch (RuntimeException | Error e) {
      // Whatever went wrong, what was staged must not become part of a later commit.
      remote.abort(e);
      throw e;
    }
    state = State.IN_DOUBT;
    try {
      remote.send(request);
    } catch (MemoryException e) {
      if (remote.link().isConnected()) {
        state = State.OPEN;
        throw e;
      }
      throw new MemoryException(
          Reason.IN_DOUBT, "the commit may or may not have taken place: " + e.getMessage(), e);
    }
    resolve(true);
  }

  /**
   * Forgets the allocations and frees, and reads the marked ranges back from the server. If that
   * fails, the transaction is rolled back all the same, and the ranges are restored by the next
   * {@link Space#begin}, {@link Space#reconnect} or {@link Block#segment}.
   */
  public void rollback() {
    requireOpen();
    undo();
    space.refresh();
  }

  /** Rolls back if it is open; if it is in doubt, once that is resolved against it. */
  @Override
  public void close() {
    if (state == State.OPEN) {
      rollback();
    } else if (state == State.IN_DOUBT) {
      closedInDoubt = true;
    }
  }

  String rootTag() {
    return rootFreed && !allocated.containsKey(root) ? Protocol.NO_TAG : root;
  }

  /** Returns what a tag means inside this transaction. */
  @Nullable Block overlay(String tag, @Nullable Block stored) {
    return allocated.getOrDefault(tag, freed.containsKey(tag) ? null : stored);
  }

  List<Block> overlay(NavigableMap<String, Block> stored) {
    NavigableMap<String, Block> seen = new TreeMap<>(stored);
    freed.keySet().forEach(seen::remove);
    seen.putAll(allocated);
    return List.copyOf(seen.values());
  }

  void resolve(boolean applied) {
    if (applied) {
      state = State.COMMITTED;
      space.committed(freed.values(), allocated.values(), rootTag());
    } else if (closedInDoubt) {
      undo();
    } else {
      state = State.OPEN;
    }
  }

  void spaceClosed() {
    allocated.values().forEach(Block::end);
    if (state == State.OPEN) {
      state = State.ROLLED_BACK;
    }
  }

  private Request.Commit stage(Remote remote) {
    remote.free(List.copyOf(freed.keySet()));
    List<Block> blocks = List.copyOf(allocated.values());
    List<Location> places =
        remote.allocate(
            blocks.stream().map(block -> new Request.Wanted(block.tag(), block.size())).toList());
    for (int i = 0; i < blocks.size(); i++) {
      blocks.get(i).placeAt(places.get(i));
    }
    fill(blocks, remote.mover());
    return remote.stage(changes(), space.version(), rootTag());
  }

  /** Writes new blocks in place. One with neither view nor source is zero there already. */
  private static void fill(List<Block> blocks, Mover mover) {
    mover.write(
        blocks.stream().filter(Block::hasView).map(block -> block.piece(0, block.size())).toList());
    for (Block block : blocks) {
      Block.Source source = block.source();
      if (source != null && !block.hasView()) {
        try {
          mover.write(source, block.size(), block.location());
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    }
    mover.settle();
  }

  private List<Change> changes() {
    List<Change> changes = new ArrayList<>();
    marked.forEach((block, ranges) -> {
      if (!freed.containsKey(block.tag())) {
        for (Ranges.Range range : ranges.toList()) {
          changes.add(
              new Change(
                  block.tag(),
                  block.size(),
                  range.offset(),
                  block.piece(range.offset(), range.length()).local()));
        }
      }
    });
    return changes;
  }

  private void undo() {
    List<Mover.Piece> pieces = new ArrayList<>();
    marked.forEach((block, ranges) ->
        ranges.toList().forEach(range -> pieces.add(block.piece(range.offset(), range.length()))));
    allocated.values().forEach(Block::end);
    state = State.ROLLED_BACK;
    space.rolledBack(pieces);
  }

  private Block add(String tag, long size, Block.@Nullable Source contents) {
    requireOpen();
    if (size < 0) {
      throw new IllegalArgumentException("a block's size must not be negative: " + size);
    }
    if (space.find(tag).isPresent()) {
      throw Protocol.duplicateTag(tag);
    }
    Block block = new Block(space, tag, size, contents);
    allocated.put(tag, block);
    return block;
  }

  private void requireMember(Block block) {
    requireOpen();
    if (!block.space().equals(space)) {
      throw new IllegalArgumentException(block + " belongs to another space");
    }
    block.requireLive();
    if (block.equals(freed.get(block.tag()))) {
      throw new IllegalStateException(block + " is freed by this transaction");
    }
  }

  private void requireOpen() {
    if (state == State.COMMITTED || state == State.ROLLED_BACK) {
      throw new IllegalStateException("the transaction has ended as " + state + "; begin another");
    }
    space.requireCertain();
  }
}
