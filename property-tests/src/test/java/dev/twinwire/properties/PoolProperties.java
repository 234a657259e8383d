package dev.twinwire.properties;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.twinwire.LimitException;
import dev.twinwire.core.pin.Pages;
import dev.twinwire.core.pin.Pin;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.pool.BufferPool;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.sim.Resources;
import dev.twinwire.sim.Simulation;
import dev.twinwire.spi.Access;
import dev.twinwire.spi.Host;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** The pool against a list of the ranges that are in use. */
class PoolProperties {
  private static final long[] SIZES = {
    0, 1, 63, 64, 65, 4096, 4097, 70_000, (1 << 20) - 1, 1 << 20, (1 << 20) + 1, 1_500_000
  };
  private static final Pages PAGES = new Pages(4096, 1 << 19);
  private static final long LIMIT = 6 << 20;

  enum Kind {
    ALLOCATE,
    ALLOCATE_AGAIN,
    FREE,
    HOLD,
    RELEASE,
    TRIM,
    RECLAIM
  }

  @Provide
  Arbitrary<List<Step<Kind>>> steps() {
    return Step.lists(Kind.class);
  }

  @Property(seed = "4", tries = 60)
  void liveBlocksAreDisjointAndRegisteredAndNothingIsLeft(@ForAll("steps") List<Step<Kind>> steps) {
    try (Simulation simulation = Simulation.builder().singleThreaded(true).build()) {
      var node = simulation.addNode();
      Run run = new Run(node.backend().host());
      steps.forEach(run::apply);
      run.finish();
      assertThat(node.resources()).isEqualTo(Resources.NONE);
    }
  }

  private static final class Usage {
    Block block;
    MemorySegment segment;
    boolean owned = true;
    int holds;
  }

  private static final class Run {
    final FakeRegistrar registrar = new FakeRegistrar();
    final Counters counters = new Counters();
    final List<Usage> model = new ArrayList<>();
    final BufferPool pool;

    Run(Host host) {
      registrar.limit = LIMIT;
      pool = new BufferPool(host, registrar, PAGES, Set.of(Access.LOCAL_WRITE), LIMIT, counters);
    }

    void apply(Step<Kind> step) {
      Usage target = model.isEmpty() ? null : step.pick(model);
      switch (step.kind()) {
        case ALLOCATE, ALLOCATE_AGAIN -> allocate(SIZES[step.b() % SIZES.length]);
        case FREE -> free(target);
        case HOLD -> {
          if (target != null && target.owned) {
            target.block.hold();
            target.holds++;
          }
        }
        case RELEASE -> release(target);
        case TRIM -> pool.trim();
        case RECLAIM -> pool.releaseIdleSlab();
      }
      model.removeIf(usage -> !usage.owned && usage.holds == 0);
      model.forEach(this::check);
      assertThat(counters.read().ofWorker().bufferBytes()).isEqualTo(registrar.cost());
    }

    void allocate(long bytes) {
      long before = registrar.cost();
      Usage usage = new Usage();
      try {
        usage.block = pool.allocate(bytes);
      } catch (LimitException e) {
        assertThat(before).as("refused only near the limit").isGreaterThan(LIMIT - (2 << 20));
        assertThat(registrar.cost()).as("a failure changes nothing").isEqualTo(before);
        return;
      }
      usage.segment = usage.block.segment();
      assertThat(usage.segment.byteSize()).isEqualTo(bytes);
      assertThat(usage.segment.address() % Math.clamp(Long.highestOneBit(bytes), 64, 4096))
          .isZero();
      assertThat(model)
          .noneMatch(other ->
              other.block.equals(usage.block)
                  || other.segment.asOverlappingSlice(usage.segment).isPresent());
      model.add(usage);
    }

    void free(Usage usage) {
      if (usage != null && usage.owned) {
        usage.block.free();
        usage.owned = false;
        assertThatIllegalStateException().isThrownBy(usage.block::free);
      }
    }

    void release(Usage usage) {
      if (usage != null && usage.holds > 0) {
        usage.block.release();
        usage.holds--;
      }
    }

    void check(Usage usage) {
      long start = usage.segment.address();
      long length = usage.segment.byteSize();
      assertThat(usage.segment.scope().isAlive()).isTrue();
      for (long at = 0; at < length; ) {
        Pin pin = usage.block.pinAt(usage.block.offset() + at);
        assertThat(
                registrar.live.containsKey(pin)
                    && pin.start() <= start + at
                    && start + at < pin.end())
            .as("registered")
            .isTrue();
        assertThat(registrar.live.get(pin).memory.scope()).isSameAs(usage.segment.scope());
        at = pin.end() - start;
      }
      if (usage.owned) {
        assertThat(pool.find(start + length / 2, length - length / 2)).isSameAs(usage.block);
      } else {
        assertThatIllegalStateException().isThrownBy(() -> pool.find(start, length));
      }
    }

    void finish() {
      for (Usage usage : model) {
        free(usage);
        while (usage.holds > 0) {
          release(usage);
        }
      }
      pool.trim();
      pool.trim();
      assertThat(registrar.live).as("idle slabs go back").isEmpty();
      assertThat(pool.close()).isEmpty();
    }
  }
}
