package dev.twinwire.memory.server;

import dev.twinwire.memory.MemoryException;
import dev.twinwire.memory.wire.Entry;
import dev.twinwire.memory.wire.Protocol;
import dev.twinwire.memory.wire.Reply;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The committed state of one space. */
final class Store {
  /** Keeps a page of long tags from making a large reply. */
  private static final int MAX_PAGE_TAG_CHARS = 32 << 10;

  private final Capacity capacity;
  private final Heap heap;
  private final TreeMap<String, Entry> directory = new TreeMap<>();
  private String root = Protocol.NO_TAG;
  private long version;

  Store(Capacity capacity) {
    this.capacity = capacity;
    this.heap = new Heap(capacity);
  }

  Heap heap() {
    return heap;
  }

  String root() {
    return root;
  }

  long version() {
    return version;
  }

  int blocks() {
    return directory.size();
  }

  @Nullable Entry find(String tag) {
    return directory.get(tag);
  }

  /** Returns the entries after a tag, and whether they are the last, which every page says. */
  Reply.Page page(String after, int limit) {
    Protocol.require(limit > 0 && limit <= Protocol.MAX_BATCH, "a page's size is out of range");
    Iterator<Entry> rest = directory.tailMap(after, false).values().iterator();
    List<Entry> entries = new ArrayList<>();
    int chars = 0;
    while (rest.hasNext() && entries.size() < limit && chars < MAX_PAGE_TAG_CHARS) {
      entries.add(rest.next());
      chars += entries.getLast().tag().length();
    }
    return new Reply.Page(entries, !rest.hasNext());
  }

  /** Charges and places a block that is not yet in the directory. */
  Entry reserve(String tag, long size) {
    capacity.take(charge(tag));
    try {
      return new Entry(tag, size, heap.allocate(size));
    } catch (MemoryException e) {
      capacity.give(charge(tag));
      throw e;
    }
  }

  /** Undoes {@link #reserve}. */
  void release(Entry entry) {
    heap.free(entry.location(), entry.size());
    capacity.give(charge(entry.tag()));
  }

  /** Moves on to the next version. Cannot fail: the draft has been checked. */
  void advance(Collection<Entry> freed, Collection<Entry> allocated, String newRoot) {
    for (Entry entry : freed) {
      directory.remove(entry.tag());
      release(entry);
    }
    allocated.forEach(entry -> directory.put(entry.tag(), entry));
    root = newRoot;
    version++;
  }

  void clear() {
    directory.values().forEach(this::release);
    directory.clear();
  }

  private static long charge(String tag) {
    return Capacity.ENTRY_BYTES + (long) Character.BYTES * tag.length();
  }
}
