package dev.twinwire.memory.wire;

import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * What a client asks. {@link Free}, {@link Allocate} and {@link Stage} build up the connection's
 * transaction, which nobody else sees; {@link Commit} applies it; {@link Abort}, any failure reply
 * and the end of the connection undo it.
 */
public sealed interface Request {
  /** What {@link Open} does. The order gives the codes. */
  enum Mode {
    /** Makes the space, which must be new. */
    CREATE,
    /** Opens the space, fencing whoever has it. */
    TAKE_OVER,
    /** Opens the space unless somebody has it. */
    IF_IDLE,
    /** Opens the space again, unless another incarnation has had it since. */
    RESUME
  }

  /**
   * Binds the connection to a space. Where {@code server} and {@code serial} are 0, any will do.
   */
  record Open(Mode mode, String space, long server, long serial, long incarnation)
      implements Request {}

  /** Asks for the entries after a tag. Needs no {@link Open}. */
  record ListPage(String space, String after, int limit) implements Request {}

  /** Asks for a page that holds this tag's entry, or is empty. */
  record LookUp(String tag) implements Request {}

  /** Asks for the descriptor of an extent. */
  record Key(long extent) implements Request {}

  /** Marks blocks to be freed; their tags may be allocated again in the same transaction. */
  record Free(List<String> tags) implements Request {}

  /** Reserves zeroed blocks, which the client fills in place. */
  record Allocate(List<Wanted> blocks) implements Request {}

  /** A block to allocate. */
  record Wanted(String tag, long size) {}

  /** Reserves room for a {@link Change} log that does not fit the connection's window. */
  record Stage(long bytes) implements Request {}

  /**
   * Applies the transaction to the space as of {@code version}. The log is where {@link Stage} put
   * it, or else in the window, and only then is it checked against {@code checksum}.
   */
  record Commit(long version, long logBytes, int checksum, String root) implements Request {}

  /** Undoes the transaction. */
  record Abort() implements Request {}

  /** Frees the space and all that it holds. */
  record Destroy() implements Request {}

  /**
   * Asks for the server's capacity. Needs no {@link Open}. A server that does not know this request
   * refuses it as {@code PROTOCOL}, and keeps the connection.
   */
  record Describe() implements Request {}

  default MemorySegment encode() {
    FrameWriter out =
        switch (this) {
          case Open r ->
              FrameWriter.frame(1)
                  .u8(List.of(Mode.values()).indexOf(r.mode))
                  .name(r.space)
                  .i64(r.server)
                  .i64(r.serial)
                  .i64(r.incarnation);
          case ListPage r -> FrameWriter.frame(2).name(r.space).name(r.after).i32(r.limit);
          case LookUp r -> FrameWriter.frame(3).name(r.tag);
          case Key r -> FrameWriter.frame(4).i64(r.extent);
          case Free r -> FrameWriter.frame(5).list(r.tags, FrameWriter::name);
          case Allocate r ->
              FrameWriter.frame(6).list(r.blocks, (w, b) -> w.name(b.tag).i64(b.size));
          case Stage r -> FrameWriter.frame(7).i64(r.bytes);
          case Commit r ->
              FrameWriter.frame(8).i64(r.version).i64(r.logBytes).i32(r.checksum).name(r.root);
          case Abort _ -> FrameWriter.frame(9);
          case Destroy _ -> FrameWriter.frame(10);
          case Describe _ -> FrameWriter.frame(11);
        };
    return out.finish();
  }

  static Request decode(MemorySegment frame) {
    FrameReader in = new FrameReader(frame);
    return in.whole(
        switch (in.header()) {
          case 1 ->
              new Open(in.oneOf(List.of(Mode.values())), in.name(), in.i64(), in.i64(), in.i64());
          case 2 -> new ListPage(in.name(), in.nameOrNone(), in.i32());
          case 3 -> new LookUp(in.name());
          case 4 -> new Key(in.size());
          case 5 -> new Free(in.list(in::name));
          case 6 -> new Allocate(in.list(() -> new Wanted(in.name(), in.size())));
          case 7 -> new Stage(in.size());
          case 8 -> new Commit(in.size(), in.size(), in.i32(), in.nameOrNone());
          case 9 -> new Abort();
          case 10 -> new Destroy();
          case 11 -> new Describe();
          default -> throw Protocol.violation("the kind of request is unknown");
        });
  }
}
