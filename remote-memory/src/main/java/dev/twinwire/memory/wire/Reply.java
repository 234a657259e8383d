package dev.twinwire.memory.wire;

import dev.twinwire.memory.MemoryException.Reason;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** What the server answers. */
public sealed interface Reply {
  /** The reasons that a server gives. The order gives the codes. */
  List<Reason> REASONS =
      List.of(
          Reason.PROTOCOL,
          Reason.FULL,
          Reason.DUPLICATE_TAG,
          Reason.UNKNOWN_TAG,
          Reason.SIZE_MISMATCH,
          Reason.SPACE_EXISTS,
          Reason.NO_SUCH_SPACE,
          Reason.SERVER_RESTARTED,
          Reason.IN_USE,
          Reason.FENCED);

  /** The request changed nothing, and the connection's transaction is undone. */
  record Failed(Reason reason, String message) implements Reply {}

  /** The request succeeded. */
  record Done() implements Reply {}

  /** The space is this connection's. Small logs go to the extent {@code window}. */
  record Opened(long server, long serial, long version, String root, long window)
      implements Reply {}

  /**
   * Entries in the order of their tags. A listing goes on until a page says that it is the last.
   */
  record Page(List<Entry> entries, boolean last) implements Reply {}

  /** An extent's descriptor. */
  record Granted(MemorySegment descriptor) implements Reply {}

  /** Where the memory that was asked for is, in the same order. */
  record Placed(List<Location> locations) implements Reply {}

  /** The most bytes that the server stores. */
  record Described(long capacityBytes) implements Reply {}

  default MemorySegment encode() {
    FrameWriter out =
        switch (this) {
          case Failed r ->
              FrameWriter.frame(0)
                  .u8(REASONS.indexOf(r.reason))
                  .bytes(r.message.getBytes(StandardCharsets.UTF_8));
          case Done _ -> FrameWriter.frame(1);
          case Opened r ->
              FrameWriter.frame(2)
                  .i64(r.server)
                  .i64(r.serial)
                  .i64(r.version)
                  .name(r.root)
                  .i64(r.window);
          case Page r ->
              FrameWriter.frame(3)
                  .list(r.entries, (w, e) -> w.name(e.tag()).i64(e.size()).location(e.location()))
                  .flag(r.last);
          case Granted r -> FrameWriter.frame(4).bytes(r.descriptor.toArray(ValueLayout.JAVA_BYTE));
          case Placed r -> FrameWriter.frame(5).list(r.locations, FrameWriter::location);
          case Described r -> FrameWriter.frame(6).i64(r.capacityBytes);
        };
    return out.finish();
  }

  static Reply decode(MemorySegment frame) {
    FrameReader in = new FrameReader(frame);
    return in.whole(
        switch (in.header()) {
          case 0 -> new Failed(in.oneOf(REASONS), new String(in.bytes(), StandardCharsets.UTF_8));
          case 1 -> new Done();
          case 2 -> new Opened(in.i64(), in.i64(), in.size(), in.nameOrNone(), in.size());
          case 3 ->
              new Page(in.list(() -> new Entry(in.name(), in.size(), in.location())), in.flag());
          case 4 -> new Granted(MemorySegment.ofArray(in.bytes()));
          case 5 -> new Placed(in.list(in::location));
          case 6 -> new Described(in.size());
          default -> throw Protocol.violation("the kind of reply is unknown");
        });
  }
}
