package dev.twinwire.properties;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.twinwire.core.request.RequestMap;
import dev.twinwire.core.request.Slot;
import dev.twinwire.core.stats.Counters;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class RequestMapProperties {
  enum Kind {
    ACQUIRE,
    ACQUIRE_AGAIN,
    RELEASE,
    LOOK_UP_NOISE
  }

  @Provide
  Arbitrary<List<Step<Kind>>> steps() {
    return Step.lists(Kind.class);
  }

  @Property(seed = "1", tries = 200)
  void agreesWithAMapWhoseKeysAreNeverReused(
      @ForAll("steps") List<Step<Kind>> steps, @ForAll boolean nearWrap) {
    Counters counters = new Counters();
    RequestMap<Slot> map = new RequestMap<>(counters);
    Deque<Slot> seated = new ArrayDeque<>();
    if (nearWrap) {
      map.wrapSoon();
    }
    Map<Long, Slot> model = new LinkedHashMap<>();
    Set<Long> issued = new HashSet<>();
    for (Step<Kind> step : steps) {
      switch (step.kind()) {
        case ACQUIRE, ACQUIRE_AGAIN -> {
          Slot slot = step.kind() == Kind.ACQUIRE_AGAIN ? seated.poll() : null;
          if (slot == null) {
            slot = new Slot();
            map.seat(slot);
          }
          map.open(slot);
          assertThat(slot.id()).isPositive();
          assertThat(issued.add(slot.id())).as("a new id").isTrue();
          model.put(slot.id(), slot);
        }
        case RELEASE -> {
          if (!model.isEmpty()) {
            Slot slot = model.remove(step.pick(List.copyOf(model.keySet())));
            map.close(slot);
            assertThatIllegalStateException().isThrownBy(() -> map.close(slot));
            if (step.c() % 2 == 0) {
              map.unseat(slot);
            } else {
              seated.push(slot);
            }
          }
        }
        case LOOK_UP_NOISE -> {
          long id = (long) (step.b() - 500) << (step.c() % 64) | step.a() % 8;
          assertThat(map.get(id)).isSameAs(model.get(id));
        }
      }
      assertThat(issued.stream().allMatch(id -> Objects.equals(map.get(id), model.get(id))))
          .isTrue();
      assertThat(map.get(0)).isNull();
      assertThat(map.live()).hasSize(model.size());
    }
    assertThat(map.live()).containsExactlyInAnyOrderElementsOf(model.values());
    assertThat(counters.read().ofWorker().liveRequests()).isEqualTo(model.size());
  }
}
