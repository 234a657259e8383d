package dev.twinwire.core.request;

import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.stats.Counter;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.util.Age;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Hands out slots and finds them by id, in O(1).
 *
 * <pre>
 *   | 0 | generation: 37 bits, never 0 | index: 26 bits |
 * </pre>
 *
 * A slot's generation advances each time it is taken, so an id comes round again only after 137
 * billion uses of that one slot.
 */
public final class RequestMap<T extends Slot> {
  private static final int INDEX_BITS = 26;
  private static final int INDEX_MASK = (1 << INDEX_BITS) - 1;
  private static final int GENERATION_BITS = Long.SIZE - 1 - INDEX_BITS;
  private static final long LAST_GENERATION = Long.MAX_VALUE >>> INDEX_BITS;

  /** The slots that an aged map skips still take room in its arrays. */
  private static final int MOST_AGED_INDEX_BITS = 17;

  private final Supplier<T> factory;
  private final Counters counters;
  private Slot[] slots = new Slot[16];
  private int created;
  private int[] free = new int[16];
  private int freeCount;
  private int firstIndex;
  private long firstGeneration;

  public RequestMap(Supplier<T> factory, Counters counters) {
    this.factory = factory;
    this.counters = counters;
  }

  /** Makes slots that are created from now on wrap their generation after a few uses. */
  public void wrapSoon() {
    firstGeneration = LAST_GENERATION - 2;
  }

  /** Makes a map that has no slots yet start its indices and generations late. */
  public void age(Age age) {
    firstGeneration = age.startWithin(GENERATION_BITS);
    firstIndex = age.bits() > MOST_AGED_INDEX_BITS ? 0 : (int) age.start();
    created = firstIndex;
    slots = new Slot[created + slots.length];
    free = new int[slots.length];
  }

  /** Takes a free slot and gives it a new id. */
  public T acquire() {
    T slot = freeCount > 0 ? at(free[--freeCount]) : create();
    if (++slot.generation > LAST_GENERATION) {
      slot.generation = 1;
      counters.hit(Probe.GENERATION_WRAPPED);
    }
    slot.id = slot.generation << INDEX_BITS | slot.index;
    counters.add(Counter.LIVE_REQUESTS, 1);
    return slot;
  }

  /** Returns the live slot with this id. Any number is a safe argument. */
  public @Nullable T get(long id) {
    T slot = slotOf(id);
    return slot != null && id != 0 && slot.id == id ? slot : null;
  }

  /** Returns the slot with this {@link Slot#index}. */
  @SuppressWarnings("unchecked") // Only the factory makes slots.
  public T at(int index) {
    return (T) slots[index];
  }

  /** Returns whether the id is stale and its slot serves a newer request. */
  public boolean isReused(long id) {
    T slot = slotOf(id);
    return slot != null && slot.id != 0 && slot.id != id;
  }

  /** Frees a live slot; its id finds nothing from now on. */
  public void release(T slot) {
    if (slot.id == 0) {
      throw new IllegalStateException("slot " + slot.index + " is released twice");
    }
    slot.id = 0;
    free[freeCount++] = slot.index;
    counters.add(Counter.LIVE_REQUESTS, -1);
  }

  public int size() {
    return created - firstIndex - freeCount;
  }

  /** Returns a copy of the live slots. */
  public List<T> live() {
    return IntStream.range(firstIndex, created)
        .mapToObj(this::at)
        .filter(slot -> slot.id != 0)
        .toList();
  }

  private @Nullable T slotOf(long id) {
    int index = (int) id & INDEX_MASK;
    return index < created ? at(index) : null;
  }

  private T create() {
    if (created > INDEX_MASK) {
      throw new IllegalStateException("all " + created + " request ids are in use");
    }
    if (created == free.length) {
      free = Arrays.copyOf(free, 2 * created);
      slots = Arrays.copyOf(slots, 2 * created);
    }
    T slot = factory.get();
    slot.index = created;
    slot.generation = firstGeneration;
    slots[created++] = slot;
    return slot;
  }
}
