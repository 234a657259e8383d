package dev.twinwire.shm;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinwire.shm.Side.Pair;
import dev.twinwire.tcp.pipe.Selectable;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No sleep here has a time-out that could make up for a lost wake-up. */
@OnLinux
@Timeout(120)
class WakeUpTest {
  private static final long FOR_EVER = Long.MAX_VALUE;
  private static final int STOP = -1;
  private static final byte[] BYTES = new byte[Ring.BULK_BYTES];

  @AutoClose private final Side a = new Side();
  @AutoClose private final Side b = new Side();
  private final AtomicInteger longWaits = new AtomicInteger();

  /**
   * The race itself: in each round one thread writes a piece while the other stops polling. It asks
   * for marks, which take the same fences as the doorbell, so no system call widens the gap. Each
   * has the other's word in its cache, where without a fence it would read the old value.
   */
  @Test
  void aWriterSeesTheTicketOrTheReaderSeesThePiece() throws Exception {
    Libc libc = a.switchboard.libc();
    int file = Board.createFile(libc);
    Board board = Board.map(libc, file);
    libc.close(file);
    ShmPipe pipe = a.connectTo(b).client();
    MemorySegment memory = pipe.memory();
    Ring ring = Ring.TO_LISTENER;
    int rounds = 500_000;
    AtomicInteger started = new AtomicInteger();
    AtomicInteger primed = new AtomicInteger();
    AtomicInteger written = new AtomicInteger();
    AtomicInteger marks = new AtomicInteger();
    together(
        () -> {
          Doorbell doorbell = new Doorbell(memory, pipe.socket, Ring.TO_CLIENT, ring);
          doorbell.use(board);
          SplittableRandom random = new SplittableRandom(1);
          for (int round = 1; spinUntil(started, round); round++) {
            long header = Ring.header(Ring.lapOf(round - 1), 1, 0);
            var _ = (long) Ring.WORD.getVolatile(memory, (long) ring.ticket());
            primed.set(round);
            pause(random.nextInt(16));
            Ring.WORD.setRelease(memory, (long) ring.slotOf(round - 1), header);
            doorbell.onOutput();
            written.set(round);
          }
          return null;
        },
        () -> {
          Doorbell doorbell = new Doorbell(memory, pipe.socket, ring, Ring.TO_CLIENT);
          RingReader reader = new RingReader(memory, ring);
          // Threads that keep waiting for each other share a core, where there is no race.
          for (int round = 1; round <= rounds && longWaits.get() < 10_000; round++) {
            doorbell.askForNothing();
            marks.set(0);
            assertThat(reader.hasInput()).isFalse();
            started.set(round);
            spinUntil(primed, round);
            doorbell.askForMarks(0);
            boolean seen = reader.hasInput();
            spinUntil(written, round);
            board.take(1, _ -> marks.incrementAndGet());
            if (!seen && marks.get() == 0) {
              throw new AssertionError("both missed in round " + round);
            }
            reader.consume();
          }
          started.set(STOP);
          return null;
        });
    board.unmap();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 3 * WarmPipes.MOST_POLLED})
  void sleepersPlayPingPong(int pipes) throws Exception {
    List<Pair> pairs = connect(pipes);
    int rounds = 20_000;
    together(
        () -> {
          SplittableRandom random = new SplittableRandom(1);
          for (int round = 0; round < rounds; round++) {
            ShmPipe pipe = pairs.get(random.nextInt(pipes)).client();
            Side.write(pipe, BYTES, 0, 1);
            assertThat(next(a, random)).isSameAs(pipe);
            assertThat(Side.read(pipe)).hasSize(1);
          }
          return null;
        },
        () -> {
          SplittableRandom random = new SplittableRandom(2);
          for (int round = 0; round < rounds; round++) {
            ShmPipe pipe = next(b, random);
            Side.write(pipe, Side.read(pipe), 0, 1);
          }
          return null;
        });
  }

  @ParameterizedTest
  @ValueSource(ints = {100, Ring.BULK_BYTES})
  void aWriterThatSleepsOnAFullRingIsWoken(int length) throws Exception {
    Pair pair = a.connectTo(b);
    long total = length * (length == 100 ? 200_000L : 1000L);
    together(
        () -> {
          SplittableRandom random = new SplittableRandom(1);
          pair.client().want(Selectable.OUTPUT);
          for (long left = total; left > 0; ) {
            left -= Side.write(next(a, random), BYTES, 0, (int) Math.min(left, length));
          }
          return null;
        },
        () -> {
          SplittableRandom random = new SplittableRandom(2);
          for (long left = total; left > 0; ) {
            left -= Side.read(next(b, random)).length;
          }
          assertThat(pair.server().peek()).isZero();
          return null;
        });
  }

  @Test
  void aDeviceThatPollsFindsEveryPipeWithoutADoorbell() throws IOException {
    List<Pair> pairs = connect(3 * WarmPipes.MOST_POLLED);
    assertThat(b.poll(0)).isEmpty();

    // The clock stands still, so the kernel is not asked again.
    for (Pair pair : pairs) {
      Side.write(pair.client(), BYTES, 0, 1);
      assertThat(b.poll(0)).containsExactly(pair.server());
      assertThat(b.poll(0)).as("until it is read").containsExactly(pair.server());
      Side.read(pair.server());
      assertThat(b.poll(0)).isEmpty();
    }
  }

  @Test
  void aWipedMarkOnlyDelays() throws IOException {
    Pair pair = connect(WarmPipes.MOST_POLLED + 1).getLast();
    assertThat(b.poll(0)).isEmpty();
    // The writer sets another bit, which is as if somebody had cleared the right one.
    pair.client().memory().set(JAVA_LONG, Ring.TO_LISTENER.ticket(), 1);
    Side.write(pair.client(), BYTES, 0, 1);

    assertThat(b.poll(0)).isEmpty();
    assertThat(b.poll(TimeUnit.SECONDS.toNanos(1))).containsExactly(pair.server());
  }

  @Test
  void anIdleDeviceSleepsInTheKernelUntilItIsWoken() throws Exception {
    connect(3 * WarmPipes.MOST_POLLED);
    Thread sleeper = Thread.currentThread();
    Thread.ofPlatform()
        .start(() -> {
          await()
              .until(() ->
                  List.of(sleeper.getStackTrace()).toString().contains("NativeWait$Tripwire"));
          b.switchboard.wakeUp();
        });

    assertThat(b.select(FOR_EVER)).isEmpty();
    assertThat(b.switchboard.warm().isEmpty()).isTrue();
  }

  private List<Pair> connect(int count) throws IOException {
    List<Pair> pairs = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      Pair pair = a.connectTo(b);
      // The listener's first words bring its board.
      Side.write(pair.server(), BYTES, 0, 1);
      a.select(0);
      assertThat(Side.read(pair.client())).hasSize(1);
      pairs.add(pair);
    }
    return pairs;
  }

  /** Polls for a while, as a worker does, and then sleeps. */
  private static ShmPipe next(Side side, SplittableRandom random) throws Exception {
    for (int polls = random.nextInt(30); !Thread.interrupted(); polls--) {
      List<Object> ready = polls > 0 ? side.poll(0) : side.select(FOR_EVER);
      if (!ready.isEmpty()) {
        return (ShmPipe) ready.getFirst();
      }
    }
    throw new InterruptedException();
  }

  private static void pause(int spins) {
    for (int i = 0; i < spins; i++) {
      Thread.onSpinWait();
    }
  }

  /** Returns false if the value says to stop instead. */
  @SuppressWarnings("ThreadPriorityCheck") // The other thread may need this core.
  private boolean spinUntil(AtomicInteger value, int wanted) throws InterruptedException {
    for (long spins = 0; value.get() != wanted && value.get() != STOP; spins++) {
      if (spins == 10_000) {
        longWaits.incrementAndGet();
      } else if (spins > 10_000) {
        Thread.yield();
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
      }
    }
    return value.get() == wanted;
  }

  /** Runs the second on this thread, and returns only when both have stopped using the pipes. */
  private static void together(Callable<?> first, Callable<?> second) throws Exception {
    try (ExecutorService executor = Executors.newSingleThreadExecutor()) {
      try {
        Future<?> other = executor.submit(first);
        second.call();
        other.get();
      } finally {
        executor.shutdownNow();
      }
    }
  }
}
