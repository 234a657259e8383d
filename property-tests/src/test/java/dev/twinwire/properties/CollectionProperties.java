package dev.twinwire.properties;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.core.util.LongMap;
import dev.twinwire.core.util.Timers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class CollectionProperties {
  enum Kind {
    ADD,
    ADD_AGAIN,
    REMOVE,
    USE
  }

  @Provide
  Arbitrary<List<Step<Kind>>> steps() {
    return Step.lists(Kind.class);
  }

  @Property(seed = "6", tries = 200)
  void longMapAgreesWithHashMap(@ForAll("steps") List<Step<Kind>> steps) {
    LongMap<Integer> map = new LongMap<>();
    Map<Long, Integer> model = new HashMap<>();
    for (Step<Kind> step : steps) {
      long key = (step.a() % 24 - 4L) << (step.b() % 2 * 26);
      if (step.kind() == Kind.REMOVE) {
        map.remove(key);
        model.remove(key);
      } else if (step.kind() != Kind.USE && model.putIfAbsent(key, step.c()) == null) {
        map.put(key, step.c());
      }
      assertThat(map.get(key)).isEqualTo(model.get(key));
    }
    model.forEach((key, value) -> assertThat(map.get(key)).isEqualTo(value));
    assertThat(map.toList())
        .containsExactlyInAnyOrderElementsOf(model.values())
        .hasSize(map.size());
  }

  @Property(seed = "7", tries = 200)
  void timersFireInOrderAcrossTheClocksWrap(@ForAll("steps") List<Step<Kind>> steps) {
    long origin = Long.MAX_VALUE - 100;
    AtomicLong elapsed = new AtomicLong();
    Timers timers = new Timers(() -> origin + elapsed.get());
    List<Integer> fired = new ArrayList<>();
    List<Timers.Timer> all =
        IntStream.range(0, 16).mapToObj(i -> timers.newDeadline(() -> fired.add(i))).toList();
    Map<Integer, Long> model = new LinkedHashMap<>();
    for (Step<Kind> step : steps) {
      int which = step.a() % all.size();
      if (step.kind() == Kind.USE) {
        long now = elapsed.addAndGet(step.b() % 20);
        timers.fire(origin + now);
        assertThat(fired)
            .isEqualTo(
                model.entrySet().stream()
                    .filter(due -> due.getValue() <= now)
                    .sorted(Map.Entry.comparingByValue())
                    .map(Map.Entry::getKey)
                    .toList());
        fired.forEach(model::remove);
        fired.clear();
      } else if (step.kind() == Kind.REMOVE) {
        model.remove(which);
        all.get(which).stop();
      } else {
        model.remove(which);
        model.put(which, elapsed.get() + step.b() % 50);
        all.get(which).start(step.b() % 50);
      }
      assertThat(timers.hasDeadline()).isEqualTo(!model.isEmpty());
    }
  }
}
