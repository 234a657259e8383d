package dev.twinwire.sim;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.Region;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MemoryTest {
  private final Pair pair =
      new Pair(Simulation.builder().seed(5).manual(true).trace(true).realGarbageCollection(true))
          .connect();
  private final End a = pair.a;
  private final End b = pair.b;

  @AfterEach
  void close() {
    pair.close();
  }

  private byte firstByteSentFrom(Region region) {
    b.receive(1);
    a.send(2, region, 8);
    assertThat(a.awaitCompletion().status()).isEqualTo(WorkStatus.SUCCESS);
    assertThat(b.awaitCompletion().length()).isEqualTo(8);
    return b.memory.get(JAVA_BYTE, 0);
  }

  private void assertViolations(Violation.Kind... kinds) {
    assertThat(pair.sim.violations()).extracting(Violation::kind).containsExactly(kinds);
  }

  @Test
  void regionOverAClosedMappingSendsTheOldPagesAndIsReported() {
    a.memory.fill((byte) 1);
    a.mapping.close();
    MemorySegment next = a.node.backend().host().map(End.BYTES).segment().fill((byte) 2);
    assertThat(a.domain.register(next, End.ALL).address()).isEqualTo(a.region.address());
    assertThat(firstByteSentFrom(a.region)).isOne();
    assertViolations(Violation.Kind.STALE_DMA);
    int mark = (int) pair.sim.violations().getFirst().traceIndex();
    assertThat(pair.sim.trace().get(mark).kind()).isEqualTo(TraceEvent.Kind.VIOLATION);
  }

  @Test
  @SuppressWarnings("MustBeClosedChecker") // The test is about when it closes.
  void regionOverAClosedArenaIsReportedAndTouchesNothing() {
    Arena arena = Arena.ofShared();
    Region source = a.domain.register(arena.allocate(64 << 20), Set.of());
    Region target = b.domain.register(arena.allocate(64 << 20), End.ALL);
    arena.close();
    assertThat(firstByteSentFrom(source)).isEqualTo((byte) 0xDD);
    a.write(3, target, End.BYTES);
    pair.sim.runUntilIdle();
    assertViolations(Violation.Kind.STALE_DMA, Violation.Kind.STALE_DMA);
  }

  @Test
  void lateWriteHitsTheNextOwnerOfAScriptedArenasAddress() {
    ScriptedArena first = b.node.newArena();
    MemorySegment old = first.allocate(100).fill((byte) 3);
    Region stale = b.domain.register(old, End.ALL);
    first.close();
    MemorySegment next = b.node.newArena().allocate(100);
    assertThat(next.address()).isEqualTo(old.address());
    assertThat(next.get(JAVA_BYTE, 0)).isZero();
    a.memory.fill((byte) 7);
    a.write(1, stale, 8);
    pair.sim.runUntilIdle();
    assertThat(next.get(JAVA_BYTE, 0)).isEqualTo((byte) 7);
    assertViolations(Violation.Kind.STALE_DMA);
  }

  @Test
  void arenaIsCollectedOnlyWhenItsRegionsAreSuspended() {
    ScriptedArena arena = a.node.newArena();
    Region region = a.domain.register(arena.allocate(8).fill((byte) 4), Set.of());
    region.suspend();
    assertThat(region.resume()).isTrue();
    assertThat(firstByteSentFrom(region)).isEqualTo((byte) 4);
    assertThat(arena.collect()).isFalse();
    region.suspend();
    assertThat(arena.collect()).isTrue();
    assertThat(pair.sim.trace().getLast().text()).isEqualTo("collected");
    assertViolations();
  }

  @Test
  void idleRegionOverFreedMemoryResumesAsOnANicAndItsDmaIsReported() {
    ScriptedArena arena = a.node.newArena();
    Region region = a.domain.register(arena.allocate(8), Set.of());
    region.suspend();
    arena.close();
    a.node.newArena().allocate(8).fill((byte) 5);
    assertThat(region.resume()).isTrue();
    assertThat(firstByteSentFrom(region)).isEqualTo((byte) 5);
    assertViolations(Violation.Kind.STALE_DMA);
  }

  @Test
  void suspendedRegionLetsAnAutomaticArenaGo() {
    Region region = a.domain.register(Arena.ofAuto().allocate(8), Set.of());
    await()
        .pollInSameThread()
        .until(() -> {
          region.suspend();
          System.gc();
          return !region.resume();
        });
    assertThat(firstByteSentFrom(region)).isEqualTo((byte) 0xDD);
    assertViolations(Violation.Kind.STALE_DMA);
  }

  @Test
  void dmaThroughASuspendedRegionIsReported() {
    a.region.suspend();
    firstByteSentFrom(a.region);
    assertViolations(Violation.Kind.SUSPENDED_DMA);
  }

  @Test
  void filesAndDirectBuffersCanBeSent(@TempDir Path directory) throws IOException {
    Path file = Files.write(directory.resolve("data"), new byte[] {6, 0, 0, 0, 0, 0, 0, 0});
    try (Arena arena = Arena.ofConfined();
        FileChannel channel = FileChannel.open(file)) {
      MemorySegment mapped = channel.map(FileChannel.MapMode.READ_ONLY, 0, 8, arena);
      assertThat(firstByteSentFrom(a.domain.register(mapped, Set.of()))).isEqualTo((byte) 6);
    }
    MemorySegment direct = MemorySegment.ofBuffer(ByteBuffer.allocateDirect(8)).fill((byte) 8);
    assertThat(firstByteSentFrom(a.domain.register(direct, Set.of()))).isEqualTo((byte) 8);
    assertViolations();
  }

  @Test
  void overlappingRegionsCountTwiceAgainstThePinLimit() {
    long pinned = a.node.resources().pinnedBytes();
    assertThat(pinned).isGreaterThan(End.BYTES); // The queues count too.
    a.node.setPinLimit(pinned + 8192);
    a.domain.register(a.memory.asSlice(4095, 2), End.ALL);
    assertThat(a.node.resources().pinnedBytes()).isEqualTo(pinned + 8192);
    assertThatThrownBy(() -> a.domain.register(a.memory.asSlice(0, 1), End.ALL))
        .hasMessageContaining("ulimit -l");
  }

  @Test
  void observerSeesEveryPacketAtItsRealAddress() {
    List<Long> written = new ArrayList<>();
    pair.sim.observeDma((node, region, offset, _, write) -> {
      if (write && node.equals(b.node)) {
        written.add(region.address() + offset - b.memory.address());
      }
    });
    a.write(1, b.region, 10_000);
    pair.sim.runUntilIdle();
    assertThat(written).containsExactly(0L, 4096L, 8192L);
  }

  @Test
  void whatAnObserverThrowsComesOutOfTheStep() {
    AssertionError error = new AssertionError("hands off");
    pair.sim.observeDma((_, _, _, _, _) -> {
      throw error;
    });
    a.write(1, b.region, 8);
    assertThatThrownBy(pair.sim::step).isInstanceOf(SimulationException.class).hasCause(error);
  }

  @Test
  void overrunIsAViolation() {
    CompletionQueue small = a.device.createCompletionQueue(1);
    QueuePair queuePair = a.domain.createQueuePair(QueuePairSpec.builder(small).build());
    WorkRequest receive = new WorkRequest(1).receive(1);
    queuePair.postReceives(new WorkRequest[] {receive, receive}, 2);
    queuePair.fail();
    assertThat(a.awaitEvent()).isInstanceOf(Event.CompletionQueueOverrun.class);
    assertViolations(Violation.Kind.COMPLETION_OVERRUN);
  }

  @Test
  void closingTheSimulationEndsTheScopesOfItsMemory() {
    MemorySegment scripted = a.node.newArena().allocate(8);
    pair.close();
    assertThat(scripted.scope().isAlive()).isFalse();
    assertThat(a.memory.scope().isAlive()).isFalse();
    a.region.close();
    a.mapping.close();
    assertThatThrownBy(a::poll).hasMessage("the simulation is closed");
  }
}
