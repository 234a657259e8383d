package dev.twinwire.scenarios.named;

import static dev.twinwire.scenarios.named.Units.LARGE;

import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Link;
import dev.twinwire.scenarios.harness.Need;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Op;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Scenario;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * An allocator invalidates memory while it holds its lock, and deregistration needs that very lock.
 * Whoever deregisters inside the invalidation, or makes it wait for the worker, deadlocks.
 */
final class UnmapUnderLock {
  private static final Duration DEADLOCKED_AFTER = Duration.ofSeconds(20);

  private final Cluster cluster;
  private final Link link;
  private final Node node;
  private final MemorySegment sink;
  private final ReentrantLock allocatorLock = new ReentrantLock();
  private final AtomicInteger deregistrations = new AtomicInteger();
  private final Queue<String> deadlocks = new ConcurrentLinkedQueue<>();
  private long key;

  private UnmapUnderLock(Cluster cluster) {
    this.cluster = cluster;
    this.link = cluster.link(settings -> settings.cacheRawMemory(true));
    this.node = link.a().node();
    this.sink = link.b().node().allocate(LARGE);
    node.faults().beforeDeregistration(_ -> deregisterWithLock());
  }

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "unmap-under-lock",
            "invalidating under the lock that deregistration needs only marks and queues",
            cluster -> new UnmapUnderLock(cluster).onTheWorkersThread()),
        Scenario.of(
            "unmap-under-lock-threads",
            "another thread invalidates while the worker waits for that thread's lock",
            cluster -> new UnmapUnderLock(cluster).fromAnotherThread(),
            Need.pinnedMib(2)));
  }

  /** An allocator's lock is not re-entrant, so its holder would wait for itself. */
  private void deregisterWithLock() {
    try {
      if (allocatorLock.isHeldByCurrentThread()) {
        deadlocks.add("the holder of the lock was made to deregister");
      } else if (allocatorLock.tryLock(DEADLOCKED_AFTER.toSeconds(), TimeUnit.SECONDS)) {
        allocatorLock.unlock();
      } else {
        deadlocks.add("the worker and the holder of the lock waited for each other");
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    deregistrations.incrementAndGet();
  }

  private void onTheWorkersThread() {
    MemorySegment memory = cachedRawMemory();
    underLock(() -> node.worker().invalidate(memory));
    verifyNextSendMisses(memory);
    awaitDeregistrations(1);

    link.a().flush().then(_ -> underLock(() -> node.worker().invalidate(memory))).done();
    verifyNextSendMisses(memory);
    awaitDeregistrations(2);

    invalidateInMidTransfer(memory);
    verifyNextSendMisses(memory);
    awaitDeregistrations(3);
  }

  private void invalidateInMidTransfer(MemorySegment memory) {
    long hits = node.statistics().cacheHits();
    Op receive = link.b().receive(1, sink);
    Op send = link.a().send(1, Payload.fill(memory, ++key));
    cluster.until("the send to use the entry", () -> node.statistics().cacheHits() > hits);
    underLock(() -> node.worker().invalidate(memory));
    receive.done();
    send.done();
    Payload.verify(sink, key);
  }

  /** The threads take strict turns, so that a simulated run stays deterministic. */
  private void fromAnotherThread() {
    MemorySegment first = cachedRawMemory();
    MemorySegment second = cachedRawMemory();
    Thread workerThread = Thread.currentThread();
    CompletableFuture<Void> firstInvalidated = new CompletableFuture<>();
    Runnable free =
        () -> {
          node.worker().invalidate(first);
          firstInvalidated.complete(null);
          awaitQueued(workerThread);
          node.worker().invalidate(second);
          Check.atLeast(1, node.statistics().regions(), "regions, read while the worker is stuck");
        };
    CompletableFuture<Void> freed =
        CompletableFuture.runAsync(() -> underLock(free), Thread.ofPlatform().daemon()::start);
    CompletableFuture.anyOf(firstInvalidated, freed)
        .orTimeout(DEADLOCKED_AFTER.toSeconds(), TimeUnit.SECONDS)
        .join();
    awaitDeregistrations(1);
    freed.join();
    verifyNextSendMisses(second);
    verifyNextSendMisses(first);
    awaitDeregistrations(2);
  }

  private void awaitQueued(Thread thread) {
    long start = System.nanoTime();
    while (!allocatorLock.hasQueuedThread(thread)) {
      Check.that(
          System.nanoTime() - start < DEADLOCKED_AFTER.toNanos(),
          "the worker comes to deregister what was invalidated");
      LockSupport.parkNanos(100_000);
    }
  }

  /** Returns memory known only by its address, as another allocator's is, after one cache hit. */
  @SuppressWarnings("restricted") // The cluster keeps the memory until the workers have closed.
  private MemorySegment cachedRawMemory() {
    MemorySegment memory =
        MemorySegment.ofAddress(cluster.arena().allocate(LARGE).address()).reinterpret(LARGE);
    link.transfer(memory, sink, ++key);
    long misses = node.statistics().cacheMisses();
    link.withoutCopy(() -> link.transfer(memory, sink, ++key));
    Check.equal(misses, node.statistics().cacheMisses(), "cache misses after a second send");
    return memory;
  }

  private void verifyNextSendMisses(MemorySegment memory) {
    long misses = node.statistics().cacheMisses();
    link.transfer(memory, sink, ++key);
    Check.atLeast(misses + 1, node.statistics().cacheMisses(), "cache misses after invalidation");
  }

  private void awaitDeregistrations(int count) {
    cluster.until("the old registration to go", () -> deregistrations.get() >= count);
    Check.equal(List.of(), List.copyOf(deadlocks), "deadlocks");
  }

  private void underLock(Runnable action) {
    allocatorLock.lock();
    try {
      action.run();
    } finally {
      allocatorLock.unlock();
    }
  }
}
