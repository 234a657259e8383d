package dev.twinwire.scenarios.named;

import dev.twinwire.scenarios.harness.Scenario;
import dev.twinwire.scenarios.memory.MemoryScenarios;
import java.util.List;
import java.util.stream.Stream;

/** Every named scenario. */
public final class Catalog {
  private Catalog() {}

  /** Returns all scenarios, in the order to run them. */
  public static List<Scenario> all() {
    return Stream.of(
            BigBuffers.all(),
            UnmapUnderLock.all(),
            RequestIds.all(),
            Claims.all(),
            MemoryScenarios.all(),
            Sizes.all(),
            Matching.all(),
            FlowControl.all(),
            Lifetimes.all(),
            Registrations.all(),
            OneSided.all(),
            Keys.all(),
            MappedFiles.all(),
            IoDemo.all(),
            Calls.all(),
            Service.all(),
            Streams.all(),
            Cancellation.all(),
            Connecting.all(),
            Accepting.all(),
            Closing.all(),
            Failures.all(),
            Pauses.all(),
            Misuse.all(),
            BadPeers.all(),
            Threads.all(),
            Insight.all(),
            Scale.all(),
            link())
        .flatMap(List::stream)
        .toList();
  }

  /** Returns the scenarios that need only a {@link Responder}, which may be on another host. */
  public static List<Scenario> link() {
    return LinkChecks.all();
  }
}
