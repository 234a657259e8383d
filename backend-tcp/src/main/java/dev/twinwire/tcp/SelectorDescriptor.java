package dev.twinwire.tcp;

import dev.twinwire.spi.internal.Watcher;
import java.io.IOException;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.OptionalInt;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Finds the file descriptor that is readable whenever a selector has something to report, so that a
 * native wait can take the selector in. The alternative is a thread that waits in the selector,
 * which would add a thread's wake-up to the latency of every socket.
 *
 * <p>The JDK does not tell the number. So the selector is made ready and idle in a random sequence,
 * and the descriptor is the one that follows suit. Other descriptors are only polled.
 */
final class SelectorDescriptor {
  /** Linux gives out the lowest number that is free, and by default none above this. */
  private static final int MOST_DESCRIPTORS = 1 << 20;

  private static final int ROUNDS = 64;

  private final Selector selector;
  private final SelectionKey alwaysReady;
  private final Watcher watcher;

  private SelectorDescriptor(Selector selector, SelectionKey alwaysReady, Watcher watcher) {
    this.selector = selector;
    this.alwaysReady = alwaysReady;
    this.watcher = watcher;
  }

  /** For a selector that has no channels. Returns nothing if it has no such descriptor. */
  static OptionalInt find(Selector selector, Watcher watcher) throws IOException {
    Pipe pipe = Pipe.open();
    try (Pipe.SourceChannel _ = pipe.source();
        Pipe.SinkChannel sink = pipe.sink()) {
      SelectionKey key = sink.configureBlocking(false).register(selector, 0);
      return new SelectorDescriptor(selector, key, watcher).search();
    } finally {
      selector.selectNow();
    }
  }

  private OptionalInt search() throws IOException {
    setReady(true);
    for (int candidate = 0; candidate < MOST_DESCRIPTORS; candidate++) {
      if (watcher.isReadable(candidate) && followsSuit(candidate)) {
        return OptionalInt.of(candidate);
      }
    }
    return OptionalInt.empty();
  }

  private boolean followsSuit(int candidate) throws IOException {
    boolean follows = true;
    for (int round = 0; follows && round < ROUNDS; round++) {
      boolean ready = round > 0 && ThreadLocalRandom.current().nextBoolean();
      setReady(ready);
      follows = watcher.isReadable(candidate) == ready;
    }
    setReady(true);
    return follows;
  }

  private void setReady(boolean ready) throws IOException {
    alwaysReady.interestOps(ready ? SelectionKey.OP_WRITE : 0);
    // A selection tells the kernel of the change.
    selector.selectNow(_ -> {});
  }
}
