package dev.twinwire.memory;

import dev.twinwire.memory.client.Mover;
import dev.twinwire.memory.wire.Location;
import dev.twinwire.spi.Mapping;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Bytes of a fixed size in a {@link Space}, named by a tag. Its methods belong to the space's
 * thread, the getters aside. It ends when its free is committed, its allocation is rolled back, or
 * the space is closed.
 */
public final class Block {
  /** Gives the contents of a new block, which then needs no local memory. */
  @FunctionalInterface
  public interface Source {
    /**
     * Fills {@code into}, which is zeroed and valid only during this call, with the bytes from an
     * offset on. It may be asked for them again, and must not use the space.
     */
    void read(long offset, MemorySegment into) throws IOException;
  }

  enum State {
    /** Allocated by the open transaction. */
    NEW,
    /** Committed. */
    STORED,
    /** Ended. */
    GONE
  }

  private static final int ALIGNMENT = 16;

  private final Space space;
  private final String tag;
  private final long size;
  private State state;
  private Location location = Location.NOWHERE;
  private @Nullable Source source;
  private @Nullable MemorySegment view;
  private @Nullable Mapping pages;

  Block(Space space, String tag, long size, @Nullable Source source) {
    this.space = space;
    this.tag = tag;
    this.size = size;
    this.source = source;
    this.state = State.NEW;
  }

  /** Returns its tag. */
  public String tag() {
    return tag;
  }

  /** Returns its size in bytes. */
  public long size() {
    return size;
  }

  /**
   * Returns the local view, loading it first if need be. It is always the same native memory,
   * aligned to 16 bytes, and any thread may use it until the block ends, but not write to it during
   * a commit or rollback. A change reaches the server only if a transaction marks it. The space
   * owns the memory.
   *
   * @throws IllegalStateException if the block has ended
   * @throws MemoryException if it has to be loaded and cannot be
   */
  public MemorySegment segment() {
    requireLive();
    space.refresh();
    if (view == null) {
      if (state == State.STORED) {
        space.load(List.of(this));
      } else {
        fillViews(List.of(this), pieces -> readNew(0, pieces.getFirst().local()));
      }
    }
    return Objects.requireNonNull(view);
  }

  /**
   * Copies out the bytes that the view has or would have, without making one. For blocks that are
   * larger than local memory. Confined memory costs one more copy.
   *
   * @throws IndexOutOfBoundsException if the range is outside the block
   * @throws IllegalStateException if the block has ended
   * @throws MemoryException if the server cannot be read; {@code into} may then be partly filled,
   *     and nothing touches it afterwards
   */
  public void read(long offset, MemorySegment into) {
    requireLive();
    Objects.checkFromIndexSize(offset, into.byteSize(), size);
    space.refresh();
    if (view != null) {
      into.copyFrom(view.asSlice(offset, into.byteSize()));
    } else if (state == State.STORED) {
      space.connected().mover().read(location.plus(offset), into);
    } else {
      readNew(offset, into);
    }
  }

  @Override
  public String toString() {
    return "block '" + tag + "' of " + size + " bytes";
  }

  /** Gives the blocks views, unless filling them fails. */
  static void fillViews(List<Block> blocks, Consumer<List<Mover.Piece>> fill) {
    boolean filled = false;
    try {
      fill.accept(
          blocks.stream().map(block -> new Mover.Piece(block.location, block.newView())).toList());
      filled = true;
    } finally {
      if (!filled) {
        blocks.forEach(Block::dropView);
      }
    }
  }

  Space space() {
    return space;
  }

  State state() {
    return state;
  }

  boolean hasView() {
    return view != null;
  }

  @Nullable Source source() {
    return source;
  }

  Location location() {
    return location;
  }

  Mover.Piece piece(long offset, long length) {
    return new Mover.Piece(
        location.plus(offset), Objects.requireNonNull(view).asSlice(offset, length));
  }

  void placeAt(Location place) {
    location = place;
  }

  void stored() {
    state = State.STORED;
    source = null;
  }

  void end() {
    state = State.GONE;
    source = null;
    dropView();
  }

  void requireLive() {
    space.requireOpen();
    if (state == State.GONE) {
      throw new IllegalStateException(this + " was freed, or its allocation was rolled back");
    }
  }

  private MemorySegment newView() {
    // Unmapping stops every thread for a moment, which is too dear for many small blocks.
    if (size < Mover.DIRECT_BYTES) {
      view = Arena.ofAuto().allocate(size, ALIGNMENT);
    } else {
      pages = space.host().map(size);
      view = pages.segment().asSlice(0, size);
    }
    return view;
  }

  private void dropView() {
    view = null;
    if (pages != null) {
      pages.close();
      pages = null;
    }
  }

  private void readNew(long offset, MemorySegment into) {
    into.fill((byte) 0);
    try {
      if (source != null) {
        source.read(offset, into);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
