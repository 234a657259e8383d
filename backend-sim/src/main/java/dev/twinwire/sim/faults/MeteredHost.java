package dev.twinwire.sim.faults;

import dev.twinwire.spi.Host;
import dev.twinwire.spi.Mapping;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.Waiter;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;

/** A host that counts mapped and pinned bytes, can limit the latter, and can hold work back. */
final class MeteredHost implements Host {
  private final Host host;
  private long limitBytes = UNLIMITED;
  private long reportedLimitBytes = UNLIMITED;
  private long pinnedBytes;
  private long peakPinnedBytes;
  private long mappedBytes;
  private long peakMappedBytes;
  private final List<Runnable> heldWork = new ArrayList<>();
  private boolean holdsWork;
  private volatile Function<String, List<InetAddress>> names = _ -> List.of();

  MeteredHost(Host host) {
    this.host = host;
  }

  synchronized void limit(long bytes, boolean reported) {
    if (bytes < 0) {
      throw new IllegalArgumentException("a pin limit cannot be " + bytes);
    }
    limitBytes = bytes;
    reportedLimitBytes = reported ? bytes : UNLIMITED;
  }

  /** Counts by length alone: real alignment varies between runs, and must decide nothing. */
  long inWholePages(long bytes) {
    return Math.ceilDiv(bytes, pageBytes()) * pageBytes();
  }

  synchronized void pin(long bytes) {
    if (bytes > limitBytes - pinnedBytes) {
      throw new TransportException(
          TransportException.Reason.NO_RESOURCES,
          "cannot pin %d bytes on top of %d: the injected limit is %d"
              .formatted(bytes, pinnedBytes, limitBytes));
    }
    pinnedBytes += bytes;
  }

  /** Apart from {@link #pin}, since a registration that the device refuses never pinned. */
  synchronized void notePeak() {
    peakPinnedBytes = Math.max(peakPinnedBytes, pinnedBytes);
  }

  synchronized void unpin(long bytes) {
    pinnedBytes -= bytes;
  }

  synchronized long pinnedBytes() {
    return pinnedBytes;
  }

  synchronized long peakPinnedBytes() {
    return peakPinnedBytes;
  }

  synchronized long mappedBytes() {
    return mappedBytes;
  }

  synchronized long peakMappedBytes() {
    return peakMappedBytes;
  }

  synchronized void holdWork() {
    holdsWork = true;
  }

  /** Holds no more, and returns what was held. */
  synchronized List<Runnable> releaseWork() {
    List<Runnable> held = List.copyOf(heldWork);
    heldWork.clear();
    holdsWork = false;
    return held;
  }

  private synchronized boolean hold(Runnable work) {
    return holdsWork && heldWork.add(work);
  }

  private synchronized void addMapped(long bytes) {
    mappedBytes += bytes;
    peakMappedBytes = Math.max(peakMappedBytes, mappedBytes);
  }

  @Override
  public synchronized long pinLimitBytes() {
    return Math.min(reportedLimitBytes, host.pinLimitBytes());
  }

  @Override
  public Mapping map(long bytes) {
    Mapping mapping = host.map(bytes);
    addMapped(bytes);
    AtomicBoolean open = new AtomicBoolean(true);
    return new Mapping() {
      @Override
      public MemorySegment segment() {
        return mapping.segment();
      }

      @Override
      public void close() {
        mapping.close();
        if (open.getAndSet(false)) {
          addMapped(-bytes);
        }
      }
    };
  }

  @Override
  public long nanoTime() {
    return host.nanoTime();
  }

  @Override
  public InstantSource clock() {
    return host.clock();
  }

  @Override
  public int pageBytes() {
    return host.pageBytes();
  }

  @Override
  public Thread startThread(String name, Runnable body) {
    return host.startThread(name, body);
  }

  @Override
  public Thread startTask(String name, Runnable body) {
    return host.startTask(name, body);
  }

  @Override
  public void offload(Runnable work) {
    if (!hold(work)) {
      host.offload(work);
    }
  }

  @Override
  public void park(long timeoutNanos, Waiter waiter) {
    host.park(timeoutNanos, waiter);
  }

  @Override
  public void unpark(Thread thread) {
    host.unpark(thread);
  }

  @Override
  public void onHandOver() {
    host.onHandOver();
  }

  @Override
  public void onRequest(Supplier<String> subject, CompletionStage<?> outcome) {
    host.onRequest(subject, outcome);
  }

  void resolveFirst(Function<String, List<InetAddress>> known) {
    names = known;
  }

  @Override
  public List<InetAddress> resolve(String name) throws UnknownHostException {
    List<InetAddress> known = names.apply(name);
    return known.isEmpty() ? host.resolve(name) : known;
  }

  @Override
  public long spinNanos() {
    return host.spinNanos();
  }

  @Override
  public long newIncarnation() {
    return host.newIncarnation();
  }
}
