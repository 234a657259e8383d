package dev.twinwire.sim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.Region;
import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever the mix of work and faults, the rules of a reliable connection hold. */
class RandomTrafficTest {
  private static final int SLOT_BYTES = 1_024;
  private static final int SLOTS = 4;
  private static final long RECEIVE = 1L << 32;

  /** One end's books. Its buffer has slots to send from, slots to receive in, and scratch space. */
  private static final class Player {
    final End end;
    final ArrayDeque<Long> work = new ArrayDeque<>();
    final ArrayDeque<Long> receives = new ArrayDeque<>();
    final List<Integer> sentLengths = new ArrayList<>();
    long posted;
    long receivesPosted;
    int received;
    boolean failed;

    Player(End end) {
      this.end = end;
      for (int slot = 0; slot < SLOTS; slot++) {
        end.memory.asSlice((long) slot * SLOT_BYTES, SLOT_BYTES).fill((byte) (slot + 1));
      }
    }

    void post(SplittableRandom random, Region remote) {
      int bytes = random.nextInt(SLOT_BYTES + 1);
      long scratch = 2L * SLOTS * SLOT_BYTES;
      long local = end.region.address() + scratch;
      long target = remote.address() + scratch;
      WorkRequest request = new WorkRequest(1);
      switch (random.nextInt(5)) {
        case 0 -> request.write(posted, target, remote.remoteKey());
        case 1 -> request.read(posted, target, remote.remoteKey());
        case 2 -> {
          request.fetchAndAdd(posted, target, remote.remoteKey(), 1);
          bytes = Long.BYTES;
        }
        default -> {
          request.send(posted).withImmediate(sentLengths.size());
          local = end.region.address() + (long) (sentLengths.size() % SLOTS) * SLOT_BYTES;
        }
      }
      request.add(local, bytes, end.region.localKey());
      // Soft-RoCE hangs when it retries a fence, as the conformance case retry-of-fence shows.
      boolean fenced = random.nextInt(4) == 0 && !end.node.profile().equals(Profile.rxe());
      if (end.post(fenced ? request.fenced() : request) == 1) {
        work.add(posted++);
        if (request.opcode() == Opcode.SEND) {
          sentLengths.add(bytes);
        }
      }
    }

    void postReceive() {
      if (receives.size() < SLOTS) {
        long id = RECEIVE + receivesPosted++;
        WorkRequest request =
            new WorkRequest(1)
                .receive(id)
                .add(end.region.address() + offsetOf(id), SLOT_BYTES, end.region.localKey());
        assertThat(end.queuePair.postReceives(new WorkRequest[] {request}, 1)).isOne();
        receives.add(id);
      }
    }

    private static long offsetOf(long receiveId) {
      return (SLOTS + receiveId % SLOTS) * SLOT_BYTES;
    }

    void drain(Player peer) {
      for (WorkCompletion done = end.poll(); done != null; done = end.poll()) {
        assertThat(done.id()).isEqualTo((done.id() < RECEIVE ? work : receives).poll());
        failed |= done.status() != WorkStatus.SUCCESS;
        if (done.id() >= RECEIVE && done.status() == WorkStatus.SUCCESS) {
          assertThat(done.immediate()).isEqualTo(received);
          assertThat(done.length()).isEqualTo(peer.sentLengths.get(received));
          MemorySegment sent =
              peer.end.memory.asSlice((long) (received % SLOTS) * SLOT_BYTES, done.length());
          assertThat(end.memory.asSlice(offsetOf(done.id()), done.length()).mismatch(sent))
              .isEqualTo(-1);
          received++;
        }
      }
    }
  }

  @ParameterizedTest
  @MethodSource("dev.twinwire.sim.Profile#all")
  void workEndsOnceAndInOrderAndMessagesArriveWhole(Profile profile) {
    int broken = 0;
    for (long seed = 0; seed < 200; seed++) {
      Simulation.Builder builder = Simulation.builder().seed(seed).profile(profile);
      try (Pair pair = new Pair(builder.manual(true).singleThreaded(true)).connect()) {
        Player a = new Player(pair.a);
        Player b = new Player(pair.b);
        boolean harsh = seed % 2 == 0;
        play(pair, a, b, new SplittableRandom(seed), harsh);
        settle(pair, a, b);
        if (a.failed || b.failed) {
          assertThat(harsh).as("seed %d broke a connection without cause", seed).isTrue();
          broken++;
        } else {
          assertThat(a.received).isEqualTo(b.sentLengths.size());
          assertThat(b.received).isEqualTo(a.sentLengths.size());
        }
        assertThat(pair.sim.violations()).isEmpty();
      }
    }
    assertThat(broken).isPositive();
  }

  private static void play(Pair pair, Player a, Player b, SplittableRandom random, boolean harsh) {
    for (int step = 0; step < 400; step++) {
      Player me = random.nextBoolean() ? a : b;
      Player peer = me.equals(a) ? b : a;
      switch (random.nextInt(12)) {
        case 0, 1 -> me.post(random, peer.end.region);
        case 2 -> me.postReceive();
        case 3 -> me.drain(peer);
        case 4 -> injectFault(pair, me.end.node, random, harsh);
        default -> pair.sim.advance(Duration.ofNanos(random.nextInt(20_000)));
      }
    }
  }

  private static void injectFault(Pair pair, SimNode node, SplittableRandom random, boolean harsh) {
    switch (random.nextInt(harsh ? 12 : 10)) {
      case 0 -> node.stall();
      case 1 -> pair.link().partition();
      case 2 -> pair.link().stall();
      case 3 -> node.delay(Duration.ofNanos(random.nextInt(100_000)));
      case 10 -> node.failQueuePair(0);
      case 11 -> pair.sim.advance(Duration.ofSeconds(3));
      default -> heal(pair);
    }
  }

  private static void heal(Pair pair) {
    pair.sim.nodes().forEach(SimNode::resume);
    pair.link().resume();
    pair.link().heal();
  }

  private static void settle(Pair pair, Player a, Player b) {
    heal(pair);
    for (int round = 0; round < 12; round++) {
      a.postReceive();
      b.postReceive();
      pair.sim.runUntilIdle();
      a.drain(b);
      b.drain(a);
    }
    assertThat(a.work).isEmpty();
    assertThat(b.work).isEmpty();
  }
}
