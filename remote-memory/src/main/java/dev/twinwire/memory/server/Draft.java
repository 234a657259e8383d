package dev.twinwire.memory.server;

import dev.twinwire.memory.wire.Change;
import dev.twinwire.memory.wire.Entry;
import dev.twinwire.memory.wire.Location;
import dev.twinwire.memory.wire.Protocol;
import dev.twinwire.memory.wire.Request;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A transaction that is being staged. New blocks are filled where they will stay, but are in no
 * directory; changes to old ones wait in a log. The commit checks everything, and then applies it
 * in one step of the server's thread, with no further word from the client.
 */
final class Draft {
  private final Store store;
  private final Map<String, Entry> freed = new LinkedHashMap<>();
  private final Map<String, Entry> allocated = new LinkedHashMap<>();
  private Location staging = Location.NOWHERE;
  private long stagingBytes;

  Draft(Store store) {
    this.store = store;
  }

  void free(String tag) {
    freed.put(tag, survivor(tag));
  }

  Location allocate(Request.Wanted block) {
    if (willExist(block.tag())) {
      throw Protocol.duplicateTag(block.tag());
    }
    Entry entry = store.reserve(block.tag(), block.size());
    allocated.put(block.tag(), entry);
    return entry.location();
  }

  Location stage(long bytes) {
    Protocol.require(
        stagingBytes == 0 && bytes > 0, "a transaction stages one log, which is not empty");
    staging = store.heap().allocateExtent(bytes);
    stagingBytes = bytes;
    return staging;
  }

  /** Applies the draft, or throws and changes nothing. */
  void commit(Request.Commit request, MemorySegment window) {
    Protocol.require(
        request.version() == store.version(), "a commit is not for the current version");
    if (!request.root().equals(Protocol.NO_TAG) && !willExist(request.root())) {
      throw Protocol.unknownTag(request.root());
    }
    MemorySegment log = log(request, window);
    Change.forEach(log, this::target);

    // This pass checks again, so a client that rewrites its log meanwhile can tear only its own
    // blocks.
    Change.forEach(log, change -> target(change).copyFrom(change.data()));
    store.advance(freed.values(), allocated.values(), request.root());
    reset();
  }

  boolean isEmpty() {
    return freed.isEmpty() && allocated.isEmpty() && stagingBytes == 0;
  }

  void abort() {
    allocated.values().forEach(store::release);
    reset();
  }

  private MemorySegment log(Request.Commit request, MemorySegment window) {
    if (stagingBytes > 0) {
      Protocol.require(request.logBytes() == stagingBytes, "a log is not as long as was staged");
      return store.heap().slice(staging, stagingBytes);
    }
    Protocol.require(request.logBytes() <= window.byteSize(), "a log is longer than the window");
    MemorySegment log = window.asSlice(0, request.logBytes());
    // The client sends the commit without waiting for its write, so an older log may still be here.
    Protocol.require(Change.checksum(List.of(log)) == request.checksum(), "a log has not arrived");
    return log;
  }

  private MemorySegment target(Change change) {
    Entry entry = survivor(change.tag());
    if (entry.size() != change.blockSize()) {
      throw Protocol.sizeMismatch(entry.tag(), entry.size(), change.blockSize());
    }
    Protocol.require(change.data().byteSize() > 0, "a change is empty");
    return store.heap().slice(entry.location().plus(change.offset()), change.data().byteSize());
  }

  /** Returns a committed block that this draft does not free. */
  private Entry survivor(String tag) {
    Entry entry = store.find(tag);
    if (entry == null || freed.containsKey(tag)) {
      throw Protocol.unknownTag(tag);
    }
    return entry;
  }

  private boolean willExist(String tag) {
    return allocated.containsKey(tag) || (store.find(tag) != null && !freed.containsKey(tag));
  }

  private void reset() {
    store.heap().free(staging, stagingBytes);
    stagingBytes = 0;
    freed.clear();
    allocated.clear();
  }
}
