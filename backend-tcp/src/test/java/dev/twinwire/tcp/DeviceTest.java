package dev.twinwire.tcp;

import static dev.twinwire.spi.WorkStatus.LOCAL_PROTECTION_ERROR;
import static dev.twinwire.spi.WorkStatus.SUCCESS;
import static dev.twinwire.tcp.Node.post;
import static dev.twinwire.tcp.Node.receive;
import static dev.twinwire.tcp.Node.request;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.twinwire.spi.Backend;
import dev.twinwire.spi.BackendProvider;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.Region;
import dev.twinwire.spi.SharedReceiveQueue;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.tcp.Node.Done;
import dev.twinwire.tcp.Node.Memory;
import dev.twinwire.tcp.Rig.Pair;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.ref.WeakReference;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What this backend promises beyond the conformance suite. */
class DeviceTest {
  @AutoClose private final Rig rig = new Rig();
  private final Node a = rig.a;
  private final Node b = rig.b;

  @Test
  void isFoundByNameAndDefaultsToLoopback() {
    BackendProvider provider = ServiceLoader.load(BackendProvider.class).findFirst().orElseThrow();

    assertThat(provider.name()).isEqualTo("tcp");
    assertThat(provider.diagnose()).isNotEmpty().allMatch(finding -> finding.remedy() == null);
    assertThat(provider.create().ports())
        .anyMatch(port -> port.addresses().contains(a.device.address()));
    assertThat(rig.acceptor.address().getAddress().isLoopbackAddress()).isTrue();
  }

  @Test
  void opensOnTheWildcardButNotOnAForeignAddress() {
    Backend backend = new TcpProvider().create();
    try (Device device = backend.open(InetAddress.ofLiteral("0.0.0.0"))) {
      assertThat(device.address().isAnyLocalAddress()).isTrue();
    }
    assertThatThrownBy(() -> backend.open(InetAddress.ofLiteral("203.0.113.77")))
        .isInstanceOfSatisfying(
            TransportException.class,
            e -> assertThat(e.reason()).isEqualTo(TransportException.Reason.UNAVAILABLE));
  }

  @Test
  void dataAndAcknowledgementsOutliveADeviceThatClosesWithUnreadInput() {
    Pair pair = rig.connect();
    Memory farewell = b.noise(5000, 1);
    Memory inbox = a.zeros(5000);
    receive(pair.a(), 9, inbox);
    receive(pair.b(), 9, b.zeros(8));
    post(pair.a(), a.zeros(8).addTo(request().send(1)));
    Rig.drive(b::step, () -> b.done.size() == 1);
    post(pair.a(), request().probe(2));
    post(pair.b(), farewell.addTo(request().send(1)));

    b.close();
    post(pair.a(), request().probe(3));
    post(pair.a(), request().probe(4));
    Rig.drive(a::step, () -> a.saw(Event.Disconnected.class) && a.done.size() == 5);

    assertThat(a.done).startsWith(new Done(1, SUCCESS, 8), new Done(9, SUCCESS, 5000));
    assertThat(inbox.bytes()).isEqualTo(farewell.bytes());
  }

  @Test
  void closingSendsTheAcknowledgementThatIsStillOwed() {
    Pair pair = rig.connect();
    receive(pair.b(), 9, b.zeros(8));
    post(pair.a(), a.zeros(8).addTo(request().send(1)));
    Rig.drive(() -> {}, () -> b.completions.poll(WorkCompletion.array(1)) == 1);

    pair.b().close();
    Rig.drive(a::step, () -> a.done.size() == 1);

    assertThat(a.statuses()).containsExactly(SUCCESS);
  }

  @Test
  void aMissingReceiveNeitherHoldsUpAcknowledgementsNorTimesOut() {
    Pair pair = rig.connect();
    post(pair.a(), a.zeros(8).addTo(request().send(1)));
    post(pair.b(), request().probe(2));
    rig.untilDone(b, 1);
    rig.elapse(Duration.ofSeconds(30));
    assertThat(a.done).isEmpty();

    receive(pair.b(), 9, b.zeros(8));
    rig.untilDone(a, 1);

    assertThat(a.statuses()).containsExactly(SUCCESS);
    assertThat(b.statuses()).containsExactly(SUCCESS, SUCCESS);
  }

  @Test
  void aThousandPeersBurstIntoAFewSharedReceivesInOrderAndWithoutLoss() {
    int peers = 1000;
    int each = 8;
    SharedReceiveQueue shared = b.sharedQueue(32);
    List<Memory> inboxes = new ArrayList<>();
    for (int i = 0; i < 32; i++) {
      inboxes.add(b.zeros(8));
      receive(shared, i, inboxes.get(i));
    }
    List<Pair> pairs = new ArrayList<>();
    for (int i = 0; i < peers; i++) {
      pairs.add(
          rig.connect(
              rig.acceptor.address(), spec -> spec, spec -> spec.sharedReceiveQueue(shared)));
    }
    MemorySegment label = Arena.ofAuto().allocate(8, 8);
    for (int i = 0; i < peers * each; i++) {
      label.set(ValueLayout.JAVA_INT, 0, i % peers);
      label.set(ValueLayout.JAVA_INT, 4, i / peers);
      post(pairs.get(i % peers).a(), request().send(i).inline(label, 0, 8));
    }

    int[] next = new int[peers];
    rig.until(() -> {
      for (Done done : b.done) {
        Memory inbox = inboxes.get((int) done.id());
        int peer = inbox.segment().get(ValueLayout.JAVA_INT, 0);
        assertThat(inbox.segment().get(ValueLayout.JAVA_INT, 4)).isEqualTo(next[peer]++);
        receive(shared, done.id(), inbox);
      }
      b.done.clear();
      return a.done.size() == peers * each;
    });

    assertThat(a.statuses()).containsOnly(SUCCESS);
    assertThat(next).containsOnly(each);
  }

  @Test
  void morePeersMayStallThanThereAreLargeBuffers() {
    int messages = 256;
    int size = 15_000;
    Memory source = a.noise(messages * size, 1);
    List<Memory> targets = new ArrayList<>();
    List<Pair> pairs = new ArrayList<>();
    for (int i = 0; i < Buffers.LARGE_BLOCKS + 2; i++) {
      pairs.add(
          rig.connect(rig.acceptor.address(), spec -> spec.sendDepth(2 * messages), spec -> spec));
      targets.add(b.zeros(messages * size));
    }
    for (int i = 0; i < pairs.size(); i++) {
      Region target = targets.get(i).region();
      for (int k = 0; k < 2 * messages; k++) {
        int at = k % messages * size;
        post(
            pairs.get(i).a(),
            source.addTo(request().write(k, target.address() + at, target.remoteKey()), at, size));
      }
    }
    rig.untilDone(a, pairs.size() * 2 * messages);

    assertThat(a.statuses()).containsOnly(SUCCESS);
    assertThat(targets).allMatch(target -> target.segment().mismatch(source.segment()) == -1);
  }

  @Test
  void atomicsOfTwoDevicesOnTheSameMemoryLoseNothing() {
    MemorySegment counter = Arena.ofAuto().allocate(8, 8);
    Runnable adder =
        () -> {
          try (Rig own = new Rig()) {
            QueuePair queuePair = own.connect().a();
            Region target = own.b.register(counter).region();
            WorkRequest[] batch = new WorkRequest[200];
            Arrays.fill(
                batch,
                own.a
                    .zeros(8)
                    .addTo(request().fetchAndAdd(0, target.address(), target.remoteKey(), 1)));
            for (int round = 1; round <= 250; round++) {
              post(queuePair, batch);
              own.untilDone(own.a, round * batch.length);
            }
          }
        };
    CompletableFuture<Void> other =
        CompletableFuture.runAsync(adder, task -> Thread.ofPlatform().start(task));
    adder.run();
    other.join();

    assertThat(counter.get(ValueLayout.JAVA_LONG, 0)).isEqualTo(100_000);
  }

  @Test
  void memoryOfAnotherThreadFailsTheWorkWithoutThrowing() {
    Pair pair = rig.connect();
    try (Arena arena = Arena.ofConfined()) {
      WorkRequest send = a.register(arena.allocate(8)).addTo(request().send(1));
      CompletableFuture.runAsync(
              () -> post(pair.a(), send), task -> Thread.ofPlatform().start(task))
          .join();
    }
    rig.untilDone(a, 1);

    assertThat(a.statuses()).containsExactly(LOCAL_PROTECTION_ERROR);
  }

  @Test
  void readOnlyMemoryIsSentStraightFromWhereItLies() {
    Pair pair = rig.connect();
    Memory source = a.noise(100_000, 1);
    Memory target = b.zeros(100_000);
    MemorySegment readOnly = source.segment().asReadOnly();
    try (Region region = a.domain.register(readOnly, Set.of())) {
      post(pair.a(), target.writeFrom(1, new Memory(readOnly, region)));
      rig.untilDone(a, 1);
    }

    assertThat(target.segment().mismatch(readOnly)).isEqualTo(-1);
  }

  @Test
  void aSuspendedRegionLetsItsMemoryBeCollected() {
    Pair pair = rig.connect();
    Memory kept = a.zeros(8);
    Memory used = a.zeros(100_000);
    post(pair.a(), b.zeros(100_000).writeFrom(1, used));
    rig.untilDone(a, 1);
    Region region = used.region();
    WeakReference<MemorySegment.Scope> scope = new WeakReference<>(used.segment().scope());
    used = null;

    region.suspend();
    kept.region().suspend();
    await()
        .until(() -> {
          System.gc();
          return scope.get() == null;
        });

    assertThat(region.resume()).isFalse();
    assertThat(kept.region().resume()).isTrue();
    assertThat(kept.bytes()).hasSize(8);
  }

  @Test
  void aWakeIsNotLostToPollingBeforeTheAwait() {
    a.device.wake();
    a.step();

    CompletableFuture<Void> sleeper =
        CompletableFuture.runAsync(
            () -> a.device.await(Host.UNLIMITED, () -> "a wake"), Thread::startVirtualThread);

    await().until(sleeper::isDone);
    assertThat(sleeper).isCompleted();
  }

  @Test
  void aSleepingDeviceServesItsPeersEvenOnALinkThatWasBusy() {
    Pair pair = rig.connect();
    for (int i = 1; i <= 50; i++) {
      post(pair.a(), request().probe(i));
      rig.untilDone(a, i);
    }
    WorkRequest read = b.zeros(8).readInto(51, a.zeros(8));
    CompletableFuture<Void> sleeper =
        CompletableFuture.runAsync(
            () -> b.device.await(Host.UNLIMITED, () -> "a wake"),
            task -> Thread.ofPlatform().start(task));

    post(pair.a(), read);
    Rig.drive(a::step, () -> a.done.size() == 51);
    b.device.wake();
    sleeper.join();

    assertThat(a.statuses()).containsOnly(SUCCESS);
  }
}
