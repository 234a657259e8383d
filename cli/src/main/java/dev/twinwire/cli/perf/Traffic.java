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

  /** A wait for a message is longer by the time that a window takes at this rate. */
  static final long SLOWEST_LINK_BYTES_PER_SECOND = 1 << 20;

  /** A wait for words is longer by the time to set up or check the peer's buffers at this rate. */
  private static final long SLOWEST_FILL_BYTES_PER_SECOND = 32 << 20;

  private final Slot[] window;
  private final Slot reply;
  private final Slot wordsOut;
  private final Slot wordsIn;
  private final Slot lateWordsIn;
  private long messages;

  Traffic(Worker worker, Endpoint endpoint, Plan plan, Storage storage, Patience patience) {
    int slots = plan.test() == Plan.Test.LATENCY ? 1 : plan.window();
    Patience forData = patience.plusSeconds(slots * plan.size() / SLOWEST_LINK_BYTES_PER_SECOND);
    Patience forWords =
        patience.plusSeconds(
            (plan.verify() ? slots : 1) * plan.size() / SLOWEST_FILL_BYTES_PER_SECOND);
    Supplier<MemorySegment> payload = () -> storage.allocate(plan.memory(), plan.size());
    Function<MemorySegment, Slot> data =
        memory -> new Slot(worker, endpoint, memory, DATA, plan.verify(), plan.sleep(), forData);
    MemorySegment heard = storage.allocate(Plan.Memory.POOL, WORD_COUNT * WORD.byteSize());
    MemorySegment told = storage.allocate(Plan.Memory.POOL, WORD_COUNT * WORD.byteSize());
    // As in ucx_perftest and perftest, a window shares one buffer; unless its content matters.
    MemorySegment first = payload.get();
    window = new Slot[slots];
    Arrays.setAll(window, i -> data.apply(i > 0 && plan.verify() ? payload.get() : first));
    reply = data.apply(payload.get());
    wordsOut = new Slot(worker, endpoint, told, WORDS, false, true, forWords);
    wordsIn = new Slot(worker, endpoint, heard, WORDS, false, true, forWords);
    lateWordsIn = new Slot(worker, endpoint, heard, WORDS, false, true, patience.endless());
  }

  void tell(long... words) {
    MemorySegment.copy(words, 0, wordsOut.memory(), WORD, 0, words.length);
    wordsOut.send(0);
    wordsOut.await();
  }

  long[] hear() {
    return hear(wordsIn);
  }

  /** Waits for as long as the peer lives. */
  long[] hearWhenever() {
    return hear(lateWordsIn);
  }

  private static long[] hear(Slot slot) {
    slot.receive(0);
    slot.await();
    return slot.memory().toArray(WORD);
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
