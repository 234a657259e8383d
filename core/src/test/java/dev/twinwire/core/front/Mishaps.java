package dev.twinwire.core.front;

import dev.twinwire.Settings;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.logging.Logger;

/** A process in which a handler has a mishap that no simulator has, and a shutdown hook closes. */
final class Mishaps {
  static final String ALL_ENDED = "every request has ended";

  private static final MemorySegment BODY = MemorySegment.ofArray(new byte[8]);
  private static final Logger LOGGER = Logger.getLogger("dev.twinwire");

  @SuppressWarnings("UnusedVariable") // It only takes up room.
  private static volatile Object[] hoard;

  private Mishaps() {}

  public static void main(String[] arguments) throws Exception {
    // A close that waited for its time-out would outlast the test.
    Duration hour = Duration.ofHours(1);
    Twinwire twinwire = Twinwire.open(Settings.builder().backend("tcp").closeTimeout(hour).build());
    SharedWorker server = twinwire.newSharedWorker();
    SharedEndpoint endpoint = twinwire.newSharedWorker().connect(server.listen(0).address());
    List<CompletableFuture<?>> pending = new ArrayList<>();
    for (int tag = 0; tag < 100; tag++) {
      pending.add(server.receiveAsync(tag, BODY));
    }
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(() -> {
              server.close();
              twinwire.close();
              if (pending.stream().allMatch(CompletableFuture::isDone)) {
                System.out.println(ALL_ENDED);
              }
            }));
    CountDownLatch happened = new CountDownLatch(1);
    Thread[] progress = new Thread[1];
    server.handle(
        1,
        call -> {
          progress[0] = Thread.currentThread();
          try {
            switch (arguments[0]) {
              case "exit" -> System.exit(0);
              case "heap" -> fillHeap();
              case "stack" -> overflow(server);
              default -> breakLogger();
            }
          } finally {
            happened.countDown();
          }
          call.reply(BODY);
        });
    pending.add(endpoint.callAsync(1, BODY));
    happened.await();
    if (arguments[0].equals("heap")) {
      progress[0].join();
      hoard = null;
      pending.getFirst().handle((_, _) -> true).join();
    }
    pending.getLast().handle((_, _) -> true).join();
    System.exit(0);
  }

  private static void fillHeap() {
    for (int size = 1 << 16; size > 0; ) {
      try {
        Object[] more = new Object[size];
        more[0] = hoard;
        hoard = more;
      } catch (OutOfMemoryError full) {
        size /= 2;
      }
    }
  }

  /** The deepest frames are the worker's, so that is where the stack overflows. */
  private static void overflow(SharedWorker worker) {
    if (worker.peek(0, 0) == null) {
      worker.allocate(8).close();
      overflow(worker);
    }
  }

  private static void breakLogger() {
    LOGGER.setFilter(_ -> {
      throw new AssertionError("the logger's fault");
    });
    throw new IllegalStateException("something to log");
  }
}
