package dev.twinwire.core.request;

import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.stats.Counter;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.util.Age;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gives slots their ids and finds them by id, in O(1). A slot that is reused keeps its seat.
 *
 * <pre>
 *   | 0 | generation: 37 bits, never 0 | index: 26 bits |
 * </pre>
 *
 * A seat's generation advances with each id, so an id comes round again only after 137 billion uses
 * of that one seat.
 */
public final class RequestMap<T extends Slot> {
  private static final int INDEX_BITS = 26;
  private static final int INDEX_MASK = (1 << INDEX_BITS) - 1;
  private static final int GENERATION_BITS = Long.SIZE - 1 - INDEX_BITS;
  private static final long LAST_GENERATION = Long.MAX_VALUE >>> INDEX_BITS;

  /** The seats that an aged map skips still take room in its arrays. */
  private static final int MOST_AGED_INDEX_BITS = 17;

  private final Counters counters;
  private @Nullable Slot[] seats = new Slot[16];
  private int created;

  /** A stack of the last id of each vacant seat. */
  private long[] vacant = new long[16];

  private int vacancies;
  private long firstGeneration;

  public RequestMap(Counters counters) {
    this.counters = counters;
  }

  /** Makes seats that are created from now on wrap their generation after a few uses. */
  public void wrapSoon() {
    firstGeneration = LAST_GENERATION - 2;
  }

  /** Makes a map that has no seats yet start its indices and generations late. */
  public void age(Age age) {
    firstGeneration = age.startWithin(GENERATION_BITS);
    created = age.bits() > MOST_AGED_INDEX_BITS ? 0 : (int) age.start();
    seats = new Slot[created + seats.length];
  }

  /** Gives a slot a seat. */
  public void seat(T slot) {
    slot.lastId = vacancies > 0 ? vacant[--vacancies] : firstGeneration << INDEX_BITS | newSeat();
    slot.index = (int) slot.lastId & INDEX_MASK;
    seats[slot.index] = slot;
  }

  /** Gives a new id to a slot that has a seat and no id. */
  public void open(T slot) {
    long id = slot.lastId + (1L << INDEX_BITS);
    if (id < 0) {
      id = 1L << INDEX_BITS | slot.index;
      counters.hit(Probe.GENERATION_WRAPPED);
    }
    slot.lastId = id;
    slot.id = id;
    counters.add(Counter.LIVE_REQUESTS, 1);
  }

  /** Takes a slot's id away, which finds nothing from now on. */
  public void close(T slot) {
    if (slot.id == 0) {
      throw new IllegalStateException("slot " + slot.index + " is released twice");
    }
    slot.id = 0;
    counters.add(Counter.LIVE_REQUESTS, -1);
  }

  /** Frees the seat of a slot that has no id. */
  public void unseat(T slot) {
    if (vacancies == vacant.length) {
      vacant = Arrays.copyOf(vacant, 2 * vacancies);
    }
    vacant[vacancies++] = slot.lastId;
    seats[slot.index] = null;
  }

  /** Returns the live slot with this id. Any number is a safe argument. */
  public @Nullable T get(long id) {
    T slot = slotOf(id);
    return slot != null && id != 0 && slot.id == id ? slot : null;
  }

  /** Returns the slot with this {@link Slot#index}. */
  public T at(int index) {
    return Objects.requireNonNull(in(index));
  }

  /** Returns whether the id is stale and its seat serves a newer request. */
  public boolean isReused(long id) {
    T slot = slotOf(id);
    return slot != null && slot.id != 0 && slot.id != id;
  }

  /** Returns a copy of the live slots. */
  public List<T> live() {
    List<T> live = new ArrayList<>();
    for (int index = 0; index < created; index++) {
      T slot = in(index);
      if (slot != null && slot.id != 0) {
        live.add(slot);
      }
    }
    return live;
  }

  private @Nullable T slotOf(long id) {
    int index = (int) id & INDEX_MASK;
    return index < created ? in(index) : null;
  }

  @SuppressWarnings("unchecked") // Only seat stores slots.
  private @Nullable T in(int index) {
    return (T) seats[index];
  }

  private int newSeat() {
    if (created > INDEX_MASK) {
      throw new IllegalStateException("all " + created + " request ids are in use");
    }
    if (created == seats.length) {
      seats = Arrays.copyOf(seats, 2 * created);
    }
    return created++;
  }
}
