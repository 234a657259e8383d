package dev.twinwire.memory.client;

import dev.twinwire.memory.MemoryException;
import dev.twinwire.memory.SpaceId;
import dev.twinwire.memory.wire.Change;
import dev.twinwire.memory.wire.Entry;
import dev.twinwire.memory.wire.Location;
import dev.twinwire.memory.wire.Protocol;
import dev.twinwire.memory.wire.Reply;
import dev.twinwire.memory.wire.Request;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** One incarnation's hold on a space, across connections: the protocol, with no local state. */
public final class Remote implements AutoCloseable {
  private final Link link;
  private final Mover mover;
  private final int pageEntries;
  private Request.Open opening;
  private Location window = Location.NOWHERE;

  /** Takes ownership of the link. */
  public Remote(Link link, Request.Open opening, int pageEntries) {
    this.link = link;
    this.mover = new Mover(link);
    this.opening = opening;
    this.pageEntries = pageEntries;
  }

  public Link link() {
    return link;
  }

  public Mover mover() {
    return mover;
  }

  public SpaceId id() {
    return new SpaceId(opening.space(), opening.server(), opening.serial());
  }

  /** Opens the space on a new connection: the first time as asked, and after that by resuming. */
  public Reply.Opened open() {
    link.connect();
    Reply.Opened opened;
    try {
      opened = link.call(opening, Reply.Opened.class);
    } catch (MemoryException e) {
      link.drop();
      throw e;
    }
    opening =
        new Request.Open(
            Request.Mode.RESUME,
            opening.space(),
            opened.server(),
            opened.serial(),
            opening.incarnation());
    window = new Location(opened.window(), 0);
    return opened;
  }

  public List<Entry> list() {
    return link.list(opening.space(), pageEntries);
  }

  public List<Entry> lookUp(String tag) {
    return link.call(new Request.LookUp(tag), Reply.Page.class).entries();
  }

  public void free(List<String> tags) {
    inBatches(tags, batch -> send(new Request.Free(batch)));
  }

  public List<Location> allocate(List<Request.Wanted> blocks) {
    List<Location> locations = new ArrayList<>();
    inBatches(blocks, batch -> locations.addAll(place(new Request.Allocate(batch), batch.size())));
    return locations;
  }

  /** Writes the log, and returns the request that commits it. */
  public Request.Commit stage(List<Change> changes, long version, String root) {
    List<MemorySegment> parts = new ArrayList<>();
    for (Change change : changes) {
      parts.add(change.header());
      parts.add(change.data());
    }
    long bytes = parts.stream().mapToLong(MemorySegment::byteSize).sum();
    if (bytes <= Protocol.WINDOW_BYTES) {
      // The commit follows this write without waiting; the checksum makes that safe.
      writeLog(parts, window);
      return new Request.Commit(version, bytes, Change.checksum(parts), root);
    }
    writeLog(parts, place(new Request.Stage(bytes), 1).getFirst());
    mover.settle();
    return new Request.Commit(version, bytes, 0, root);
  }

  public void send(Request request) {
    link.call(request, Reply.Done.class);
  }

  /** Undoes what was staged. If the request fails, the end of the connection does the same. */
  public void abort(Throwable cause) {
    try {
      if (link.isConnected()) {
        mover.settle();
        send(new Request.Abort());
      }
    } catch (MemoryException e) {
      cause.addSuppressed(e);
    }
  }

  @Override
  public void close() {
    link.drop();
    mover.close();
    link.close();
  }

  private void writeLog(List<MemorySegment> parts, Location start) {
    List<Mover.Piece> pieces = new ArrayList<>();
    Location at = start;
    for (MemorySegment part : parts) {
      pieces.add(new Mover.Piece(at, part));
      at = at.plus(part.byteSize());
    }
    mover.write(pieces);
  }

  private List<Location> place(Request request, int count) {
    List<Location> locations = link.call(request, Reply.Placed.class).locations();
    link.require(locations.size() == count, "a reply places the wrong number of blocks");
    return locations;
  }

  private static <T> void inBatches(List<T> items, Consumer<List<T>> action) {
    for (int from = 0; from < items.size(); from += Protocol.MAX_BATCH) {
      action.accept(items.subList(from, Math.min(items.size(), from + Protocol.MAX_BATCH)));
    }
  }
}
