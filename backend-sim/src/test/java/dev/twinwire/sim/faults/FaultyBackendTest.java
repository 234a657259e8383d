package dev.twinwire.sim.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.sim.Profile;
import dev.twinwire.sim.Simulation;
import dev.twinwire.spi.Access;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.Region;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.spi.WorkRequest;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class FaultyBackendTest {
  private final Simulation simulation =
      Simulation.builder().profile(Profile.rxe()).manual(true).build();
  private final FaultyBackend backend = new FaultyBackend(simulation.addNode().backend());
  private final Device device = backend.open(null);
  private final Domain domain = device.createDomain();
  private final CompletionQueue completions = device.createCompletionQueue(64);
  private final MemorySegment memory = backend.host().map(4 * 4096).segment();

  @AfterEach
  void closeSimulation() {
    simulation.close();
  }

  @Test
  void theKthRequestCutsItsBatchShortAndLaterOnesPass() {
    QueuePair queuePair = connected();
    backend.posts().once(5);

    assertThat(List.of(probe(queuePair, 3), probe(queuePair, 3), probe(queuePair, 3)))
        .containsExactly(3, 1, 3);
    assertThat(completed()).isEqualTo(7);
    assertThat(backend.posts().fired()).isEqualTo(1);
  }

  @Test
  void severalRefusalsMayBePlannedAtOnce() {
    QueuePair queuePair = connected();
    backend.posts().once(4);
    assertThat(probe(queuePair, 1)).isEqualTo(1);
    backend.posts().once(1);
    backend.posts().once(1);

    assertThat(List.of(probe(queuePair, 3), probe(queuePair, 3), probe(queuePair, 3)))
        .containsExactly(0, 1, 3);
  }

  @Test
  void aPeriodicTriggerRefusesUntilItIsTurnedOff() {
    QueuePair queuePair = connected();
    backend.posts().every(3);
    assertThat(List.of(probe(queuePair, 4), probe(queuePair, 4))).containsExactly(2, 2);

    backend.posts().off();
    assertThat(probe(queuePair, 4)).isEqualTo(4);
    assertThatThrownBy(() -> backend.posts().once(0)).isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void thePinLimitCountsOverlappingRegionsTwiceAndGivesPagesBack() {
    backend.pinLimit(6 * 4096);
    Region first = domain.register(memory, Set.of());

    assertThatThrownBy(() -> domain.register(memory, Set.of()))
        .isInstanceOf(TransportException.class);
    assertThat(backend.host().pinLimitBytes()).isEqualTo(6 * 4096);
    first.close();
    first.close();
    assertThat(domain.register(memory.asSlice(0, 1), Set.of()).length()).isEqualTo(1);
    assertThat(backend.pinnedBytes()).isEqualTo(4096);
    assertThat(backend.peakPinnedBytes()).isEqualTo(4 * 4096);
  }

  @Test
  void aRefusedRegistrationPinsNothing() {
    backend.registrations().once(1);

    assertThatThrownBy(() -> domain.register(memory, Set.of()))
        .isInstanceOf(TransportException.class);
    assertThatThrownBy(() -> domain.register(memory, Set.of(Access.REMOTE_WRITE)))
        .isInstanceOf(TransportException.class);
    assertThat(backend.pinnedBytes()).isZero();
  }

  @Test
  void aFailedQueuePairIsReportedUnlessItWasClosedFirst() {
    QueuePair queuePair = connected();
    backend.failQueuePair(0);
    assertThat(events())
        .containsExactly(new Event.QueuePairFailed(queuePair.number(), "injected fault"));

    backend.failQueuePair(0);
    completed();
    queuePair.close();
    assertThat(events()).noneMatch(Event.QueuePairFailed.class::isInstance);
  }

  @Test
  void aFailedDeviceSaysSoOnceAndCompletesNothing() {
    probe(connected(), 3);
    backend.failDevices();
    backend.failDevices();

    assertThat(completed()).isZero();
    assertThat(events()).containsExactly(new Event.DeviceFailed("injected fault"));
  }

  @Test
  void heldEventsComeWhenTheyAreReleased() {
    backend.holdEvents(Event.Established.class::isInstance);
    connected();
    assertThat(events()).isEmpty();

    backend.releaseEvents();
    assertThat(events()).hasSize(2).allMatch(Event.Established.class::isInstance);
  }

  @Test
  void aRemovedCapabilityIsNeitherAdvertisedNorUsable() {
    backend.remove(Capability.SHARED_RECEIVE_QUEUES);
    Device plain = backend.open(null);

    assertThat(plain.limits().has(Capability.SHARED_RECEIVE_QUEUES)).isFalse();
    assertThatThrownBy(() -> plain.createDomain().createSharedReceiveQueue(1, 1))
        .isInstanceOf(UnsupportedOperationException.class);
  }

  @Test
  void leaksNameOpenDevicesRegionsAndMappings() {
    domain.register(memory, Set.of());

    assertThat(backend.leaks())
        .hasSize(3)
        .contains("16384 bytes are registered", "16384 bytes are mapped");
  }

  private QueuePair connected() {
    QueuePairSpec spec = QueuePairSpec.builder(completions).build();
    QueuePair queuePair = domain.createQueuePair(spec);
    queuePair.connect(device.listen(0).address(), new byte[0]);
    ((Event.ConnectRequested) events().getFirst())
        .request()
        .accept(domain.createQueuePair(spec), new byte[0]);
    events();
    events();
    return queuePair;
  }

  private static int probe(QueuePair queuePair, int count) {
    WorkRequest[] batch = new WorkRequest[count];
    Arrays.setAll(batch, i -> new WorkRequest(1).probe(i));
    return queuePair.post(batch, count);
  }

  private int completed() {
    simulation.runUntilIdle();
    return completions.poll(WorkCompletion.array(64));
  }

  private List<Event> events() {
    simulation.advance(Duration.ofMillis(50));
    List<Event> events = new ArrayList<>();
    for (Event e = device.pollEvent(0); e != null; e = device.pollEvent(0)) {
      events.add(e);
    }
    return events;
  }
}
