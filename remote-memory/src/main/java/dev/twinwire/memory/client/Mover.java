package dev.twinwire.memory.client;

import dev.twinwire.Buffer;
import dev.twinwire.LimitException;
import dev.twinwire.memory.Block;
import dev.twinwire.memory.wire.Location;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Moves block data by one-sided operations. A large piece goes directly. Small ones pass through a
 * pool buffer, where neighbours on the server become one operation, and need no registration.
 */
public final class Mover implements AutoCloseable {
  /** The size from which a piece goes directly. */
  public static final int DIRECT_BYTES = 64 << 10;

  private static final int BUFFER_BYTES = 2 * DIRECT_BYTES;
  private static final int STREAM_BYTES = 2 << 20;

  /** Local memory, and the place on the server that it mirrors. */
  public record Piece(Location remote, MemorySegment local) {
    private Location end() {
      return remote.plus(local.byteSize());
    }
  }

  /** Never started: memory that it may use is not confined. */
  private final Thread anotherThread = new Thread("twinwire-memory-probe");

  private final Link link;
  private @Nullable Buffer buffer;
  private @Nullable MemorySegment memory;

  public Mover(Link link) {
    this.link = link;
  }

  /** Starts to write the pieces. They are lent until the link's next call has returned. */
  public void write(List<Piece> pieces) {
    for (List<Piece> batch : batches(pieces)) {
      link.settle();
      throughBuffer(batch, (piece, slot) -> slot.copyFrom(piece.local));
      runs(batch).forEach(run -> link.write(run.local, run.remote));
    }
    pieces.stream().filter(Mover::isDirect).forEach(piece -> link.write(piece.local, piece.remote));
  }

  /** Writes what a source gives, a buffer at a time. Nothing is in flight while the source runs. */
  public void write(Block.Source source, long bytes, Location to) throws IOException {
    try (Buffer wide = wideBuffer(bytes)) {
      MemorySegment through = wide != null ? wide.segment() : buffer();
      for (long at = 0; at < bytes; at += through.byteSize()) {
        MemorySegment chunk = through.asSlice(0, Math.min(through.byteSize(), bytes - at));
        link.settle();
        source.read(at, chunk.fill((byte) 0));
        link.write(chunk, to.plus(at));
      }
      link.settle();
    }
  }

  /** Fills the caller's memory, through a buffer if the worker's thread may not touch it. */
  public void read(Location from, MemorySegment into) {
    if (into.isAccessibleBy(anotherThread)) {
      read(List.of(new Piece(from, into)));
      return;
    }
    long bytes = into.byteSize();
    try (Buffer wide = wideBuffer(bytes)) {
      MemorySegment through = wide != null ? wide.segment() : buffer();
      for (long at = 0; at < bytes; at += through.byteSize()) {
        MemorySegment chunk = through.asSlice(0, Math.min(through.byteSize(), bytes - at));
        link.read(from.plus(at), chunk);
        link.settle();
        into.asSlice(at).copyFrom(chunk);
      }
    }
  }

  /** Fills the pieces. */
  public void read(List<Piece> pieces) {
    for (List<Piece> batch : batches(pieces)) {
      runs(batch).forEach(run -> link.read(run.remote, run.local));
      link.settle();
      throughBuffer(batch, (piece, slot) -> piece.local.copyFrom(slot));
    }
    pieces.stream().filter(Mover::isDirect).forEach(piece -> link.read(piece.remote, piece.local));
    link.settle();
  }

  /** Waits until every write has landed. */
  public void settle() {
    link.settle();
  }

  @Override
  public void close() {
    if (buffer != null) {
      buffer.close();
      buffer = null;
    }
  }

  /** Sorts the small pieces by place, and cuts them into lots that fit the buffer. */
  private static List<List<Piece>> batches(List<Piece> pieces) {
    List<Piece> small =
        pieces.stream()
            .filter(piece -> piece.local.byteSize() > 0 && !isDirect(piece))
            .sorted(Comparator.comparing(Piece::remote))
            .toList();
    List<List<Piece>> batches = new ArrayList<>();
    long room = 0;
    for (Piece piece : small) {
      if (piece.local.byteSize() > room) {
        batches.add(new ArrayList<>());
        room = BUFFER_BYTES;
      }
      batches.getLast().add(piece);
      room -= piece.local.byteSize();
    }
    return batches;
  }

  private void throughBuffer(List<Piece> batch, BiConsumer<Piece, MemorySegment> copy) {
    long at = 0;
    for (Piece piece : batch) {
      copy.accept(piece, buffer().asSlice(at, piece.local.byteSize()));
      at += piece.local.byteSize();
    }
  }

  /** Returns the stretches of the buffer that are also contiguous on the server. */
  private List<Piece> runs(List<Piece> batch) {
    List<Piece> runs = new ArrayList<>();
    long at = 0;
    for (Piece piece : batch) {
      long bytes = piece.local.byteSize();
      boolean continues = !runs.isEmpty() && runs.getLast().end().equals(piece.remote);
      long before = continues ? runs.removeLast().local.byteSize() : 0;
      runs.add(
          new Piece(piece.remote.plus(-before), buffer().asSlice(at - before, before + bytes)));
      at += bytes;
    }
    return runs;
  }

  private static boolean isDirect(Piece piece) {
    return piece.local.byteSize() >= DIRECT_BYTES;
  }

  private MemorySegment buffer() {
    if (memory == null) {
      buffer = tryAllocate(BUFFER_BYTES);
      // Where too little can be pinned, the worker copies from the heap in pieces that it can pin.
      memory = buffer != null ? buffer.segment() : MemorySegment.ofArray(new byte[BUFFER_BYTES]);
    }
    return memory;
  }

  private @Nullable Buffer wideBuffer(long bytes) {
    return bytes > BUFFER_BYTES ? tryAllocate(Math.min(bytes, STREAM_BYTES)) : null;
  }

  private @Nullable Buffer tryAllocate(long bytes) {
    try {
      return link.allocate(bytes);
    } catch (LimitException _) {
      return null;
    }
  }
}
