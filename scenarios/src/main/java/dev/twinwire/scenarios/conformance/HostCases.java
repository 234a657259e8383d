package dev.twinwire.scenarios.conformance;

import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Mapping;
import dev.twinwire.spi.TransportException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/** Time, pages, threads and identity. */
final class HostCases {
  private HostCases() {}

  @Rule("Time never goes back, and passes while a thread is parked.")
  static void hostTimePasses(Rig rig) {
    Host host = rig.host();
    long start = host.nanoTime();
    long last = start;
    for (int parks = 0; last - start < Duration.ofMillis(5).toNanos(); parks++) {
      Check.that(parks < 10_000, "10,000 parks of 1 ms took less than 5 ms");
      host.park(Duration.ofMillis(1).toNanos(), () -> "time to pass");
      long now = host.nanoTime();
      Check.that(now - last >= 0, "time went back");
      last = now;
    }
  }

  @Rule("The page size is a power of two, and no limit is negative.")
  static void hostFiguresAreSane(Rig rig) {
    Host host = rig.host();
    Check.equal("bits set in the page size", 1, Integer.bitCount(host.pageBytes()));
    Check.that(host.pinLimitBytes() >= 0, "the pin limit is negative");
    Check.that(host.spinNanos() >= 0, "the spin time is negative");
  }

  @Rule("Mapped memory is page-aligned and zeroed, also when it is reused.")
  static void hostMapsZeroedPages(Rig rig) {
    int bytes = 2 * rig.host().pageBytes() + 1;
    for (int round = 0; round < 3; round++) {
      try (Mapping mapping = rig.host().map(bytes)) {
        MemorySegment memory = mapping.segment().asSlice(0, bytes);
        Check.equal("offset in its page", 0, memory.address() % rig.host().pageBytes());
        Check.bytes("new pages", new byte[bytes], memory.toArray(ValueLayout.JAVA_BYTE));
        memory.fill((byte) -1);
      }
    }
  }

  @Rule("A mapping has a scope of its own, which every thread may use and closing ends.")
  static void hostMappingHasOwnScope(Rig rig) {
    Mapping mapping = rig.own(rig.host().map(64));
    MemorySegment memory = mapping.segment();
    MemorySegment other = rig.own(rig.host().map(64)).segment();
    Check.that(memory.isAccessibleBy(Thread.ofPlatform().unstarted(() -> {})), "it is confined");
    mapping.close();
    Check.that(!memory.scope().isAlive(), "the scope outlived the mapping");
    Check.that(other.scope().isAlive(), "closing one mapping ended another");
  }

  @Rule("Mapping more than there is fails with NO_RESOURCES.")
  static void hostRefusesHugeMapping(Rig rig) {
    Check.refused(
        "mapping 1 EiB",
        () -> rig.own(rig.host().map(1L << 60)),
        TransportException.Reason.NO_RESOURCES);
  }

  @Rule("A started thread is a daemon, and can end another's park.")
  static void hostThreadUnparks(Rig rig) {
    Host host = rig.host();
    Thread parked = Thread.currentThread();
    AtomicBoolean ran = new AtomicBoolean();
    Thread thread =
        host.startThread(
            "unparker",
            () -> {
              ran.set(true);
              host.unpark(parked);
            });
    Check.that(thread.isDaemon(), "the thread is no daemon");
    WaitCases.expectEndsEarly(
        rig, "unpark", () -> host.park(Rig.DEADLINE.toNanos(), () -> "unpark"), ran::get);
  }

  @Rule("An unpark that comes first ends the next park.")
  static void hostUnparkComesFirst(Rig rig) {
    Host host = rig.host();
    host.unpark(Thread.currentThread());
    WaitCases.expectEndsEarly(
        rig, "unpark", () -> host.park(Rig.DEADLINE.toNanos(), () -> "unpark"), () -> true);
  }

  @Rule("An interrupt ends a park, which leaves the flag set.")
  static void hostParkKeepsInterrupt(Rig rig) {
    Host host = rig.host();
    boolean kept;
    Thread.currentThread().interrupt();
    try {
      WaitCases.expectEndsEarly(
          rig,
          "an interrupt",
          () -> host.park(Rig.DEADLINE.toNanos(), () -> "an interrupt"),
          () -> true);
    } finally {
      kept = Thread.interrupted();
    }
    Check.that(kept, "the park cleared the interrupt flag");
  }

  @Rule("Incarnations are never 0, and differ within a host and between hosts.")
  static void hostIncarnationsDiffer(Rig rig) {
    Set<Long> seen = new HashSet<>(Set.of(0L));
    for (int i = 0; i < 16; i++) {
      Backend backend = i % 2 == 0 ? rig.testbed().a() : rig.testbed().b();
      Check.that(seen.add(backend.host().newIncarnation()), "an incarnation is 0 or a repeat");
    }
  }
}
