package dev.twinwire.cli.perf;

import dev.twinwire.SharedCall;
import dev.twinwire.SharedIncoming;
import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import dev.twinwire.spi.Host;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.nio.ByteOrder;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A store on a shared worker, which serves one client's gets on that client's terms. */
public final class CallServer implements AutoCloseable {
  /** The keys are 0 to one less than this, and each value is the pattern of its key. */
  static final int KEYS = 4;

  static final ValueLayout.OfLong WORD =
      ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);

  /** The handler that fills the store. */
  static final int PREPARE = 1;

  /** The handlers that take a key and answer with its value: one for each form. */
  private static final int GET_LENT = 2;

  private static final int GET_BLOCKING = 3;
  private static final int GET_KEPT = 4;

  /** The handler that says what this JVM has allocated, and how long it has compiled. */
  static final int COSTS = 5;

  /** The handler that takes the figures. */
  static final int FINISH = 6;

  private final Host host;
  private final SharedWorker worker;
  private final Storage storage;
  private final Jvm jvm = new Jvm();
  private final Map<Long, MemorySegment> values = new ConcurrentHashMap<>();
  private final Thread owner = Thread.currentThread();
  private volatile @Nullable Plan plan;
  private volatile @Nullable Figures figures;
  private volatile boolean clientLeft;

  CallServer(Twinwire context) {
    host = context.host();
    worker = context.newSharedWorker();
    storage = new Storage(worker);
    worker.handleBlocking(PREPARE, this::prepare);
    worker.handleLent(GET_LENT, this::get);
    worker.handleBlocking(GET_BLOCKING, this::get);
    worker.handle(GET_KEPT, this::get);
    worker.handleLent(
        COSTS,
        call -> call.reply(words(jvm.bytesAllocatedByAllThreads(), jvm.millisSpentCompiling())));
    worker.handleLent(FINISH, this::finish);
  }

  /** Like {@link Server#run}. */
  public static Figures run(Twinwire context, int port, Consumer<InetSocketAddress> listening) {
    try (CallServer server = new CallServer(context)) {
      listening.accept(server.listen(port));
      return server.awaitFigures();
    }
  }

  static int getter(Plan.Form form) {
    return switch (form) {
      case LENT -> GET_LENT;
      case BLOCKING -> GET_BLOCKING;
      case KEPT -> GET_KEPT;
    };
  }

  static MemorySegment words(long... words) {
    MemorySegment memory = MemorySegment.ofArray(new long[words.length]);
    MemorySegment.copy(words, 0, memory, WORD, 0, words.length);
    return memory;
  }

  InetSocketAddress listen(int port) {
    return worker.listen(port, this::admit).address();
  }

  private Figures awaitFigures() {
    while (!clientLeft) {
      host.park(Host.UNLIMITED, () -> "a client to finish");
    }
    Figures result = figures;
    if (result == null) {
      throw new PerfException("the run broke off: the client left");
    }
    return result;
  }

  private void admit(SharedIncoming incoming) {
    if (plan != null) {
      incoming.reject("another client is being served");
      return;
    }
    try {
      plan = Plan.fromToken(incoming.token()).requireCalls(true);
    } catch (IllegalArgumentException e) {
      incoming.reject(String.valueOf(e.getMessage()));
      return;
    }
    incoming
        .accept()
        .onFailure((_, _, _) -> {
          clientLeft = true;
          host.unpark(owner);
        });
  }

  private void prepare(SharedCall call) {
    Plan terms = Objects.requireNonNull(plan);
    try {
      for (long key = 0; key < KEYS; key++) {
        values.computeIfAbsent(key, absent -> newValue(terms, absent));
      }
      call.reply(words());
    } catch (PerfException e) {
      call.fail("at the server: " + e.getMessage());
    }
  }

  private MemorySegment newValue(Plan terms, long key) {
    MemorySegment value = storage.allocate(terms.memory(), terms.size());
    Pattern.fill(value, key);
    return value;
  }

  private void get(SharedCall call) {
    MemorySegment value = values.get(call.body().get(WORD, 0));
    if (value == null) {
      call.fail("no such key");
    } else {
      call.reply(value);
    }
  }

  private void finish(SharedCall call) {
    figures = Figures.fromWords(Objects.requireNonNull(plan), call.body().toArray(WORD));
    call.reply(words());
  }

  @Override
  public void close() {
    try (worker) {
      storage.close();
    }
  }
}
