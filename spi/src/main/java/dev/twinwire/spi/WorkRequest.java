package dev.twinwire.spi;

import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A reusable description of one piece of work. A method named after an {@link Opcode} starts a new
 * one, signaled and with an empty scatter list; the others add to it.
 *
 * <p>Atomics work on 8 bytes in the target's byte order, and need a scatter list of 8 bytes, which
 * receives the old value in the local byte order.
 */
public final class WorkRequest {
  private static final int UNSIGNALED = 1;
  private static final int FENCED = 2;
  private static final int IMMEDIATE = 4;
  private static final int INLINE = 8;
  private static final int MORE = 16;

  private final long[] addresses;
  private final int[] lengths;
  private final int[] keys;
  private int entries;
  private Opcode opcode = Opcode.PROBE;
  private long id;
  private int flags;
  private int immediate;
  private long remoteAddress;
  private int remoteKey;
  private long operand;
  private long swap;
  private MemorySegment inlineMemory = MemorySegment.NULL;
  private long inlineOffset;
  private int inlineLength;
  private @Nullable Window window;

  /** Creates a request with room for this many scatter entries. */
  public WorkRequest(int maxScatter) {
    addresses = new long[maxScatter];
    lengths = new int[maxScatter];
    keys = new int[maxScatter];
  }

  /** Starts a {@link Opcode#SEND}. */
  public WorkRequest send(long id) {
    return start(Opcode.SEND, id, 0, 0);
  }

  /** Starts a {@link Opcode#RECEIVE}. */
  public WorkRequest receive(long id) {
    return start(Opcode.RECEIVE, id, 0, 0);
  }

  /** Starts a {@link Opcode#WRITE}. */
  public WorkRequest write(long id, long remoteAddress, int remoteKey) {
    return start(Opcode.WRITE, id, remoteAddress, remoteKey);
  }

  /** Starts a {@link Opcode#READ}. */
  public WorkRequest read(long id, long remoteAddress, int remoteKey) {
    return start(Opcode.READ, id, remoteAddress, remoteKey);
  }

  /** Starts a {@link Opcode#COMPARE_AND_SWAP}. */
  public WorkRequest compareAndSwap(
      long id, long remoteAddress, int remoteKey, long expected, long swap) {
    this.operand = expected;
    this.swap = swap;
    return start(Opcode.COMPARE_AND_SWAP, id, remoteAddress, remoteKey);
  }

  /** Starts a {@link Opcode#FETCH_AND_ADD}. */
  public WorkRequest fetchAndAdd(long id, long remoteAddress, int remoteKey, long addend) {
    this.operand = addend;
    return start(Opcode.FETCH_AND_ADD, id, remoteAddress, remoteKey);
  }

  /** Starts a {@link Opcode#BIND}. */
  public WorkRequest bind(long id, Window window) {
    this.window = window;
    return start(Opcode.BIND, id, 0, 0);
  }

  /** Starts a {@link Opcode#PROBE}. */
  public WorkRequest probe(long id) {
    return start(Opcode.PROBE, id, 0, 0);
  }

  private WorkRequest start(Opcode opcode, long id, long remoteAddress, int remoteKey) {
    if (this.opcode != opcode) {
      // Skipping the store skips its write barrier.
      this.opcode = opcode;
    }
    this.id = id;
    this.remoteAddress = remoteAddress;
    this.remoteKey = remoteKey;
    entries = 0;
    flags = 0;
    return this;
  }

  /** Adds a scatter entry; the address counts from {@link Region#address}. */
  public WorkRequest add(long address, int length, int localKey) {
    addresses[entries] = address;
    lengths[entries] = length;
    keys[entries] = localKey;
    entries++;
    return this;
  }

  /**
   * Gives a send or write its data in place of a scatter list. The memory is native, needs no
   * region, and is copied during the post.
   */
  @SuppressWarnings({
    "ReferenceEquality",
    "MemorySegmentReferenceEquality"
  }) // Skips a store and its write barrier.
  public WorkRequest inline(MemorySegment memory, long offset, int length) {
    Objects.checkFromIndexSize(offset, length, memory.byteSize());
    if (inlineMemory != memory) {
      inlineMemory = memory;
    }
    inlineOffset = offset;
    inlineLength = length;
    flags |= INLINE;
    return this;
  }

  /** Gives a send or write 32 bits that appear in the peer's receive completion. */
  public WorkRequest withImmediate(int immediate) {
    this.immediate = immediate;
    flags |= IMMEDIATE;
    return this;
  }

  /** Asks for a completion only if the request fails. */
  public WorkRequest unsignaled() {
    flags |= UNSIGNALED;
    return this;
  }

  /**
   * Holds the request back until earlier reads and atomics have completed. The library uses no
   * fences, because soft-RoCE hangs when it resends a fenced request.
   */
  public WorkRequest fenced() {
    flags |= FENCED;
    return this;
  }

  /**
   * Hints that another post follows at once. The device may hold this request back to start both
   * together, but no longer than until it is next polled, armed or awaited.
   */
  public WorkRequest withMoreToCome() {
    flags |= MORE;
    return this;
  }

  /** Returns the kind of work. */
  public Opcode opcode() {
    return opcode;
  }

  /** Returns the id that its completion carries. */
  public long id() {
    return id;
  }

  /** Returns whether success gives a completion. */
  public boolean isSignaled() {
    return (flags & UNSIGNALED) == 0;
  }

  /** Returns whether it waits for earlier reads and atomics. */
  public boolean isFenced() {
    return (flags & FENCED) != 0;
  }

  /** Returns whether another post is expected at once. */
  public boolean hasMoreToCome() {
    return (flags & MORE) != 0;
  }

  /** Returns whether it carries an immediate. */
  public boolean hasImmediate() {
    return (flags & IMMEDIATE) != 0;
  }

  /** Returns the immediate. */
  public int immediate() {
    return immediate;
  }

  /** Returns whether the data is inline. */
  public boolean isInline() {
    return (flags & INLINE) != 0;
  }

  /** Returns the memory that holds the inline data. */
  public MemorySegment inlineMemory() {
    return inlineMemory;
  }

  /** Returns where in that memory the inline data starts. */
  public long inlineOffset() {
    return inlineOffset;
  }

  /** Returns the length of the inline data. */
  public int inlineLength() {
    return inlineLength;
  }

  /** Returns the number of scatter entries. */
  public int entries() {
    return entries;
  }

  /** Returns a scatter entry's address. */
  public long address(int entry) {
    return addresses[entry];
  }

  /** Returns a scatter entry's length. */
  public int length(int entry) {
    return lengths[entry];
  }

  /** Returns a scatter entry's local key. */
  public int localKey(int entry) {
    return keys[entry];
  }

  /** Returns the length of the inline data, or else of the whole scatter list. */
  public long totalLength() {
    if (isInline()) {
      return inlineLength;
    }
    long total = 0;
    for (int i = 0; i < entries; i++) {
      total += lengths[i];
    }
    return total;
  }

  /** Returns the address at the peer. */
  public long remoteAddress() {
    return remoteAddress;
  }

  /** Returns the peer's key. */
  public int remoteKey() {
    return remoteKey;
  }

  /** Returns an atomic's expected value or addend. */
  public long operand() {
    return operand;
  }

  /** Returns the value that a compare-and-swap stores. */
  public long swap() {
    return swap;
  }

  /** Returns the window of a bind. */
  public Window window() {
    return Objects.requireNonNull(window, "not a bind");
  }
}
