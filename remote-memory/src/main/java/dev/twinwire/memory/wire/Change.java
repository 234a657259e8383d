package dev.twinwire.memory.wire;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32C;

/**
 * New bytes for a range of a block that exists. A commit's log is a run of these: the tag, the
 * block's size, the offset, the data's length, and the data.
 */
public record Change(String tag, long blockSize, long offset, MemorySegment data) {
  /** Returns what goes before the data. */
  public MemorySegment header() {
    return new FrameWriter().name(tag).i64(blockSize).i64(offset).i64(data.byteSize()).finish();
  }

  /** Visits a log's changes one at a time, so that a long log needs no memory. */
  public static void forEach(MemorySegment log, Consumer<Change> action) {
    FrameReader in = new FrameReader(log);
    while (!in.atEnd()) {
      Change change = new Change(in.name(), in.size(), in.size(), in.slice(in.size()));
      Protocol.require(
          change.data.byteSize() <= change.blockSize - change.offset,
          "a change ends outside its block");
      action.accept(change);
    }
  }

  /** Returns the CRC-32C of a log that is small enough for a window. */
  public static int checksum(List<MemorySegment> log) {
    CRC32C crc = new CRC32C();
    log.forEach(part -> crc.update(part.toArray(ValueLayout.JAVA_BYTE)));
    return (int) crc.getValue();
  }
}
