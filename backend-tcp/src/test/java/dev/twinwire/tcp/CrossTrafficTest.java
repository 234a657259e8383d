package dev.twinwire.tcp;

import static dev.twinwire.tcp.Node.post;
import static dev.twinwire.tcp.Node.request;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.Region;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import dev.twinwire.tcp.Node.Done;
import dev.twinwire.tcp.Node.Memory;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Both ends post a random mix at once, over a split stream and with receives that come late. So
 * requests are called back and repeated amid answers, binds and fences, and each must run once.
 */
class CrossTrafficTest {
  private static final int REQUESTS = 300;
  private static final int MAX_BYTES = 2 * Output.COPIED_BYTES;
  private static final long RECEIVE = -1;

  @AutoClose private final Rig rig = new Rig();

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3, 4, 5, 6})
  void everyRequestRunsExactlyOnceAndInOrder(long seed) {
    rig.relay.toServer().split(seed, 30_000);
    rig.relay.toClient().split(-seed, 30_000);
    Rig.Pair pair = rig.connectThroughRelay();
    SplittableRandom random = new SplittableRandom(seed);
    End a = new End(rig.a, pair.a(), random.split());
    End b = new End(rig.b, pair.b(), random.split());

    Rig.drive(
        () -> {
          a.act(b);
          b.act(a);
          rig.step();
        },
        () -> a.completed == REQUESTS && b.completed == REQUESTS);

    a.checkTotals(b);
    b.checkTotals(a);
  }

  private static final class End {
    private final Node node;
    private final QueuePair queuePair;
    private final SplittableRandom random;
    private final Memory source;
    private final Memory inbox;
    private final Memory scratch;
    private final Memory counter;
    private final Queue<Integer> sendLengths = new ArrayDeque<>();
    private final Map<Long, Runnable> onCompletion = new HashMap<>();
    private boolean receiving;
    private long posted;
    private long completed;
    private long additions;

    End(Node node, QueuePair queuePair, SplittableRandom random) {
      this.node = node;
      this.queuePair = queuePair;
      this.random = random;
      source = node.noise(MAX_BYTES, random.nextLong());
      inbox = node.zeros(MAX_BYTES);
      scratch = node.zeros(MAX_BYTES);
      counter = node.zeros(8);
    }

    void act(End peer) {
      node.done.forEach(done -> check(done, peer));
      node.done.clear();
      if (!receiving && random.nextInt(8) == 0) {
        inbox.segment().fill((byte) 0);
        Node.receive(queuePair, RECEIVE, inbox);
        receiving = true;
      }
      while (posted < REQUESTS && posted - completed < 12) {
        WorkRequest request = next(posted++, peer);
        post(queuePair, random.nextInt(10) == 0 ? request.fenced() : request);
      }
    }

    private WorkRequest next(long id, End peer) {
      int length = random.nextInt(random.nextBoolean() ? 100 : MAX_BYTES);
      return switch (random.nextInt(5)) {
        case 0 -> {
          sendLengths.add(length);
          yield source.addTo(request().send(id), 0, length);
        }
        case 1 -> peer.scratch.writeFrom(id, source);
        case 2 -> read(id, peer.source, length);
        case 3 -> add(id, peer.counter.region());
        default -> request().bind(id, node.window(scratch.region()));
      };
    }

    private WorkRequest read(long id, Memory from, int length) {
      Memory sink = node.zeros(length + 1);
      onCompletion.put(id, () -> assertSameStart(sink, from, length));
      return sink.addTo(
          request().read(id, from.region().address(), from.region().remoteKey()), 0, length);
    }

    private WorkRequest add(long id, Region target) {
      Memory old = node.zeros(8);
      long expected = additions++;
      onCompletion.put(
          id, () -> assertThat(old.segment().get(ValueLayout.JAVA_LONG, 0)).isEqualTo(expected));
      return old.addTo(request().fetchAndAdd(id, target.address(), target.remoteKey(), 1));
    }

    private void check(Done done, End peer) {
      assertThat(done.status()).isEqualTo(WorkStatus.SUCCESS);
      if (done.id() == RECEIVE) {
        assertThat(done.length()).isEqualTo(peer.sendLengths.remove());
        assertSameStart(inbox, peer.source, done.length());
        receiving = false;
      } else {
        assertThat(done.id()).isEqualTo(completed++);
        onCompletion.getOrDefault(done.id(), () -> {}).run();
      }
    }

    void checkTotals(End peer) {
      assertThat(sendLengths).isEmpty();
      assertThat(peer.counter.segment().get(ValueLayout.JAVA_LONG, 0)).isEqualTo(additions);
      assertSameStart(peer.scratch, source, MAX_BYTES);
    }

    private static void assertSameStart(Memory actual, Memory expected, int length) {
      assertThat(MemorySegment.mismatch(actual.segment(), 0, length, expected.segment(), 0, length))
          .isEqualTo(-1);
    }
  }
}
