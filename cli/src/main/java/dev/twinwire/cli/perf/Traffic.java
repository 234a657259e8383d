package dev.twinwire.cli.perf;

import dev.twinwire.Endpoint;
import dev.twinwire.Worker;
import dev.twinwire.spi.Host;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.Function;
import java.util.function.Supplier;
import org.HdrHistogram.Histogram;

/** The loops that are timed, and the words that the two ends exchange around them. */
final class Traffic {
  private static final long DATA = 1;
  private static final long WORDS = 2;
  private static final int WORD_COUNT = 16;
  private static final ValueLayout.OfLong WORD =
      ValueLayout.JAVA_LONG.withOrder(ByteOrder.LITTLE_ENDIAN);

  private final Slot[] window;
  private final Slot reply;
  private final Slot wordsOut;
  private final Slot wordsIn;
  private long messages;

  Traffic(Worker worker, Endpoint endpoint, Plan plan, Storage storage) {
    Supplier<MemorySegment> payload = () -> storage.allocate(plan.memory(), plan.size());
    Function<MemorySegment, Slot> data =
        memory -> new Slot(worker, endpoint, memory, DATA, plan.verify(), plan.sleep());
    Supplier<Slot> words =
        () ->
            new Slot(
                worker,
                endpoint,
                storage.allocate(Plan.Memory.POOL, WORD_COUNT * WORD.byteSize()),
                WORDS,
                false,
                true);
    // As in ucx_perftest and perftest, a window shares one buffer; unless its content matters.
    MemorySegment first = payload.get();
    window = new Slot[plan.test() == Plan.Test.LATENCY ? 1 : plan.window()];
    Arrays.setAll(window, i -> data.apply(i > 0 && plan.verify() ? payload.get() : first));
    reply = data.apply(payload.get());
    wordsOut = words.get();
    wordsIn = words.get();
  }

  void tell(long... words) {
    MemorySegment.copy(words, 0, wordsOut.memory(), WORD, 0, words.length);
    wordsOut.send(0);
    wordsOut.await();
  }

  long[] hear() {
    wordsIn.receive(0);
    wordsIn.await();
    return wordsIn.memory().toArray(WORD);
  }

  /** Sends messages one at a time, and records how long each takes to be answered. */
  void ping(long count, Host clock, Histogram roundTrips) {
    long before = clock.nanoTime();
    for (long i = 0; i < count; i++) {
      pingOnce();
      long after = clock.nanoTime();
      roundTrips.recordValue(Math.min(after - before, roundTrips.getHighestTrackableValue()));
      before = after;
    }
    window[0].await();
  }

  private void pingOnce() {
    window[0].send(messages++);
    reply.receive(messages++);
    reply.await();
  }

  void pong(long count) {
    for (long i = 0; i < count; i++) {
      pongOnce();
    }
    reply.await();
  }

  private void pongOnce() {
    window[0].receive(messages++);
    window[0].await();
    reply.send(messages++);
  }

  void sendStream(long count) {
    for (long left = count; left > 0; left -= window.length) {
      sendWindow((int) Math.min(left, window.length));
    }
    drain();
  }

  private void sendWindow(int count) {
    for (int i = 0; i < count; i++) {
      window[i].send(messages++);
    }
  }

  void receiveStream(long count) {
    for (long left = count; left > 0; left -= window.length) {
      receiveWindow((int) Math.min(left, window.length));
    }
    drain();
  }

  private void receiveWindow(int count) {
    for (int i = 0; i < count; i++) {
      window[i].receive(messages++);
    }
  }

  private void drain() {
    for (Slot slot : window) {
      slot.await();
    }
  }
}
