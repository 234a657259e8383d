package dev.twinwire.benchmarks;

import dev.twinwire.Settings;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedMessage;
import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import dev.twinwire.benchmarks.loop.LoopBackend;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.ThreadParams;

/**
 * Messages of 8 bytes a second through one shared worker, from as many threads as {@code -t} says.
 */
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.SECONDS)
// With more threads than cores, the compilers get only a small share of them.
@Warmup(iterations = 12, time = 1)
@SuppressWarnings("NullAway.Init") // JMH calls the set-ups.
public class Front extends Defaults {
  private static final int BURST = 64;

  private final MemorySegment from = MemorySegment.ofArray(new byte[Long.BYTES]);
  private final MemorySegment to = MemorySegment.ofArray(new byte[Long.BYTES]);
  private final CompletableFuture<?>[] pending = new CompletableFuture<?>[2 * BURST];
  private long tag;

  /** The worker that all threads use. */
  @State(Scope.Benchmark)
  public static class Shared {
    Twinwire context;
    SharedWorker worker;
    SharedEndpoint endpoint;

    @Setup
    public void open() throws InterruptedException {
      context = Twinwire.open(new LoopBackend(), Settings.defaults());
      worker = context.newSharedWorker();
      endpoint = worker.connect(worker.listen(0).address());
    }

    @TearDown
    public void close() {
      context.close();
    }
  }

  @Setup
  public void chooseTag(ThreadParams thread) {
    tag = thread.getThreadIndex();
  }

  /** Each thread waits for each message. */
  @Benchmark
  public SharedMessage blocking(Shared shared) throws InterruptedException, ExecutionException {
    CompletableFuture<SharedMessage> message = shared.worker.receiveAsync(tag, to);
    shared.endpoint.send(tag, from);
    return message.get();
  }

  /** Each thread starts many, and then waits for them. */
  @Benchmark
  @OperationsPerInvocation(BURST)
  public void futures(Shared shared) {
    for (int i = 0; i < pending.length; i += 2) {
      pending[i] = shared.worker.receiveAsync(tag, to);
      pending[i + 1] = shared.endpoint.sendAsync(tag, from);
    }
    for (int i = pending.length - 1; i >= 0; i--) {
      pending[i].join();
    }
  }
}
