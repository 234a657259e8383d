package dev.twinwire.properties;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.core.cache.Registration;
import dev.twinwire.core.cache.RegistrationCache;
import dev.twinwire.core.cache.Scopes;
import dev.twinwire.core.cache.Use;
import dev.twinwire.core.pin.Pages;
import dev.twinwire.core.pin.Pin;
import dev.twinwire.core.stats.Counters;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** The cache against a list of registrations in the order of their last use. */
class CacheProperties {
  private static final int PAGE = 64;
  private static final int MEMORY_BYTES = 16 * PAGE;
  private static final int MAX_BYTES = 24 * PAGE;
  private static final int MAX_ENTRIES = 5;
  private static final Pages PAGES = new Pages(PAGE, 8 * PAGE);

  enum Kind {
    ACQUIRE,
    ACQUIRE_AGAIN,
    RELEASE,
    RELEASE_AGAIN,
    INVALIDATE,
    REMAP,
    LAPSE,
    TIDY
  }

  @Provide
  Arbitrary<List<Step<Kind>>> steps() {
    return Step.lists(Kind.class);
  }

  @Property(seed = "5", tries = 300)
  void hitsExactlyWhatIsValidAndEvictsOnlyTheLeastRecentlyUsed(
      @ForAll("steps") List<Step<Kind>> steps) {
    try (Arena backing = Arena.ofConfined()) {
      Run run = new Run(backing.allocate(MEMORY_BYTES));
      steps.forEach(run::apply);
      run.finish();
    }
  }

  @Example
  void anOverflowOfInvalidationsLosesNone() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment memory = arena.allocate(MEMORY_BYTES);
      RegistrationCache cache =
          new RegistrationCache(new FakeRegistrar(), PAGES, MAX_BYTES, MAX_ENTRIES, new Counters());
      Registration before = cache.acquire(memory, 0, PAGE, Use.SOURCE);
      for (int i = 0; i < 5000; i++) {
        cache.invalidate(memory.asSlice(MEMORY_BYTES - 1));
      }
      cache.invalidate(memory.asSlice(0, 1));

      assertThat(cache.acquire(memory, 0, PAGE, Use.SOURCE)).isNotNull().isNotSameAs(before);
    }
  }

  @Example
  @SuppressWarnings("restricted")
  void rawAddressesAndByteBuffersAreToldFromArenas() {
    try (Arena confined = Arena.ofConfined();
        Arena shared = Arena.ofShared()) {
      MemorySegment owned = confined.allocate(8);
      assertThat(
              List.of(
                  owned,
                  shared.allocate(8),
                  Arena.ofAuto().allocate(8),
                  MemorySegment.ofBuffer(owned.asByteBuffer())))
          .noneMatch(Scopes::isRaw);
      assertThat(
              List.of(
                  MemorySegment.ofAddress(owned.address()).reinterpret(8),
                  Arena.global().allocate(8),
                  MemorySegment.ofBuffer(ByteBuffer.allocateDirect(8))))
          .allMatch(Scopes::isRaw);
    }
  }

  private static final class Entry {
    Registration registration;
    MemorySegment.Scope scope;
    Use use;
    int users;
    boolean valid = true;

    boolean overlaps(MemorySegment memory) {
      Pin pin = registration.pin();
      return scope.equals(memory.scope())
          && pin.start() < memory.address() + memory.byteSize()
          && memory.address() < pin.end();
    }

    boolean serves(MemorySegment memory, Use wanted) {
      Pin pin = registration.pin();
      return valid
          && scope.equals(memory.scope())
          && use.access().containsAll(wanted.access())
          && pin.start() <= memory.address()
          && memory.address() + memory.byteSize() <= pin.end();
    }
  }

  /** Two arenas at the very same addresses, as after a close and a new allocation. */
  private static final class Run {
    final FakeRegistrar registrar = new FakeRegistrar();
    final Counters counters = new Counters();
    final RegistrationCache cache =
        new RegistrationCache(registrar, PAGES, MAX_BYTES, MAX_ENTRIES, counters);
    final List<Entry> model = new ArrayList<>();
    final List<Entry> loans = new ArrayList<>();
    final Arena[] arenas = new Arena[2];
    final MemorySegment[] views = new MemorySegment[2];
    final MemorySegment backing;

    Run(MemorySegment backing) {
      this.backing = backing;
      remap(0);
      remap(1);
    }

    void apply(Step<Kind> step) {
      int offset = step.b() % 8 * PAGE + step.b() / 8 % 2;
      MemorySegment view = views[step.a() % 2];
      MemorySegment range = view.asSlice(offset, 1 + step.c() % 4 * (2 * PAGE - 1));
      switch (step.kind()) {
        case ACQUIRE, ACQUIRE_AGAIN ->
            acquire(
                step.c() % 5 == 0 ? range : view,
                range,
                List.of(Use.values()).get(step.a() / 2 % 3));
        case RELEASE, RELEASE_AGAIN -> release(step.a());
        case INVALIDATE -> {
          int calls = registrar.calls;
          cache.invalidate(range);
          assertThat(registrar.calls).as("invalidation calls nobody").isEqualTo(calls);
          model.stream()
              .filter(entry -> entry.overlaps(range))
              .forEach(entry -> entry.valid = false);
        }
        case REMAP -> remap(step.a() % 2);
        case LAPSE ->
            registrar.live.values().stream()
                .filter(region -> region.suspended && (region.key + step.b()) % 2 == 0)
                .forEach(region -> region.lapsed = true);
        case TIDY -> {
          cache.reap();
          cache.sweep();
          model.removeIf(entry -> entry.users == 0 && !(entry.valid && entry.scope.isAlive()));
        }
      }
      assertThat(registrar.live.keySet())
          .containsExactlyInAnyOrderElementsOf(
              model.stream().map(entry -> entry.registration.pin()).toList());
      assertThat(model)
          .allMatch(
              entry -> entry.users == 0 || !registrar.live.get(entry.registration.pin()).suspended);
      assertThat(model)
          .allMatch(entry ->
              entry.users > 0
                  || !entry.valid
                  || registrar.live.get(entry.registration.pin()).suspended);
      assertThat(registrar.cost()).isEqualTo(cache.bytes()).isLessThanOrEqualTo(MAX_BYTES);
      assertThat(counters.read().ofWorker().cacheEntries())
          .isEqualTo(model.size())
          .isLessThanOrEqualTo(MAX_ENTRIES);
    }

    void acquire(MemorySegment segment, MemorySegment range, Use use) {
      // A lookup tries the weakest rights first, and gives up each entry whose region has lapsed.
      model.stream()
          .filter(entry -> entry.serves(range, use))
          .sorted(Comparator.comparing(entry -> entry.use))
          .takeWhile(entry -> registrar.live.get(entry.registration.pin()).lapsed)
          .forEach(entry -> entry.valid = false);
      List<Entry> candidates = model.stream().filter(entry -> entry.serves(range, use)).toList();
      Registration lent =
          cache.acquire(segment, range.address() - segment.address(), range.byteSize(), use);
      Entry entry =
          candidates.stream()
              .filter(candidate -> candidate.registration.equals(lent))
              .findAny()
              .orElse(null);
      assertThat(entry != null).as("a hit").isEqualTo(!candidates.isEmpty());
      if (entry == null) {
        entry = miss(segment, range, use, lent);
      }
      if (entry != null) {
        entry.users++;
        loans.add(entry);
      }
    }

    Entry miss(MemorySegment segment, MemorySegment range, Use use, Registration lent) {
      model.stream()
          .filter(entry -> entry.use == use && entry.overlaps(range))
          .forEach(entry -> entry.valid = false);
      List<Entry> idle = model.stream().filter(entry -> entry.users == 0 && entry.valid).toList();
      List<Entry> gone =
          model.stream()
              .filter(entry -> !registrar.live.containsKey(entry.registration.pin()))
              .toList();
      List<Entry> evicted = gone.stream().filter(entry -> entry.valid).toList();
      assertThat(gone).allMatch(entry -> entry.users == 0);
      assertThat(evicted).as("the least recently used").isEqualTo(idle.subList(0, evicted.size()));
      model.removeAll(gone);
      if (lent == null) {
        assertThat(model).as("refused only when all is in use").allMatch(entry -> entry.users > 0);
        assertThat(
                model.size() == MAX_ENTRIES
                    || registrar.cost() + PAGES.worstCost(cache.longestRange()) > MAX_BYTES)
            .isTrue();
        return null;
      }
      assertThat(model).noneMatch(entry -> entry.registration.equals(lent));
      Entry entry = new Entry();
      entry.registration = lent;
      entry.scope = range.scope();
      entry.use = use;
      assertThat(entry.serves(range, use)).isTrue();
      assertThat(registrar.live.get(lent.pin()).access).isEqualTo(use.access());
      assertThat(
              lent.pin().start() >= segment.address()
                  && lent.pin().end() <= segment.address() + segment.byteSize())
          .isTrue();
      model.add(entry);
      return entry;
    }

    void release(int index) {
      if (!loans.isEmpty()) {
        Entry entry = loans.remove(index % loans.size());
        cache.release(entry.registration);
        entry.users--;
        model.remove(entry);
        model.add(entry);
      }
    }

    @SuppressWarnings({
      "restricted",
      "MustBeClosedChecker"
    }) // Closed by the next remap, or by finish.
    void remap(int index) {
      if (arenas[index] != null) {
        arenas[index].close();
      }
      arenas[index] = Arena.ofConfined();
      views[index] = backing.reinterpret(arenas[index], null);
    }

    void finish() {
      while (!loans.isEmpty()) {
        release(0);
      }
      Arrays.stream(arenas).forEach(Arena::close);
      cache.reap();
      cache.sweep();
      assertThat(registrar.live).isEmpty();
    }
  }
}
