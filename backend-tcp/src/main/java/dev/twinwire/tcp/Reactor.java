package dev.twinwire.tcp;

import dev.twinwire.spi.Event;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.internal.PollingClock;
import dev.twinwire.tcp.pipe.Switchboard;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/**
 * Decides which of a device's sockets to serve, and keeps its time. It has no thread: it runs a
 * pass whenever the device is polled.
 *
 * <p>Asking the selector and then reading costs two system calls, so the few sockets that are busy
 * are <em>hot</em>: every pass reads them directly, and the selector is asked about the rest only
 * now and then. Idle sockets cost nothing.
 *
 * <p>Its clock counts only the time in which the device was attended to. A gap between two passes,
 * such as a collection or a suspended process, counts as at most {@link #MAX_GAP_NANOS}, so that no
 * peer is blamed for it.
 */
final class Reactor {
  static final long TICK_NANOS = 10_000_000;
  static final long MAX_GAP_NANOS = 50_000_000;

  private static final long MILLISECOND = 1_000_000;
  private static final long SELECT_INTERVAL_NANOS = 50_000;
  private static final int MAX_HOT = 4;

  /** A link turns hot after so many reads in quick succession, which keepalives never are. */
  private static final int HOT_STREAK = 8;

  private static final long COOL_NANOS = 10_000_000;

  private final Host host;
  private final PollingClock clock;
  private final Events events;
  private final Switchboard switchboard;
  private final Buffers buffers;
  private final Lull lull = new Lull();
  private final ArrayDeque<Source> ready = new ArrayDeque<>();
  private final ArrayDeque<Source> watched = new ArrayDeque<>();
  private final ArrayDeque<Link> owing = new ArrayDeque<>();
  private final List<Link> hot = new ArrayList<>(MAX_HOT);
  private final Consumer<Object> onSelected = this::selected;
  private final AtomicBoolean woken = new AtomicBoolean();
  private volatile boolean sleeping;
  private long lastPassHostNanos;
  private long nowNanos;
  private long nextTickNanos;
  private long nextSelectNanos;

  /** Until then more links are busy than can be hot, and every pass asks the selector. */
  private long crowdedUntilNanos;

  private boolean failed;

  Reactor(Host host, Events events, Switchboard switchboard) {
    this.host = host;
    this.clock = new PollingClock(host);
    this.events = events;
    this.switchboard = switchboard;
    this.buffers = new Buffers(switchboard);
    this.lastPassHostNanos = host.nanoTime();
  }

  Buffers buffers() {
    return buffers;
  }

  long nowNanos() {
    return nowNanos;
  }

  /** Ticks the source until it says that it has no deadline left. */
  void watch(Source source) {
    if (!source.watched) {
      source.watched = true;
      watched.add(source);
    }
  }

  /** Brings the next tick forward. */
  void tickBy(long deadlineNanos) {
    nextTickNanos = Math.min(nextTickNanos, deadlineNanos);
  }

  /**
   * Has the next pass send what the link holds back: work, or an acknowledgement that no frame has
   * carried.
   */
  void owe(Link link) {
    if (!link.owing) {
      link.owing = true;
      owing.add(link);
    }
  }

  void payAcknowledgements() {
    for (Link link = owing.poll(); link != null; link = owing.poll()) {
      link.owing = false;
      link.acknowledge();
    }
  }

  boolean isNeglected(long hostNanos) {
    return hostNanos - lastPassHostNanos > MILLISECOND;
  }

  /** Does what can be done without blocking. */
  void pass() {
    advanceClock(clock.nanoTime());
    payAcknowledgements();
    // Sources that an earlier pass left over go first, so that none starves.
    if (ready.isEmpty()) {
      if (hot.isEmpty() || nowNanos >= nextSelectNanos || nowNanos < crowdedUntilNanos) {
        nextSelectNanos = nowNanos + SELECT_INTERVAL_NANOS;
        poll();
      }
      enqueueHot();
    }
    serveReady();
  }

  /**
   * Like a pass, but first waits up to this long for something to do.
   *
   * @return false if the thread was woken or interrupted
   */
  boolean sleep(long timeoutNanos) {
    if (timeoutNanos <= 0 || !ready.isEmpty()) {
      pass();
    } else if (lull.isWorthPolling(host.nanoTime())) {
      pass();
      switchboard.onSpinWait();
    } else {
      long nanos = prepareToSleep(timeoutNanos);
      sleeping = true;
      select(woken.get() || nanos <= 0 ? 0 : nanos);
      sleeping = false;
      advanceClock(host.nanoTime());
      serveReady();
    }
    return !woken.getAndSet(false) && !Thread.currentThread().isInterrupted() && !failed;
  }

  /** Prepares for a sleep in another device, and returns how long that may last. */
  long lieDown(long timeoutNanos) {
    if (!ready.isEmpty()) {
      return 0;
    }
    if (lull.isWorthPolling(host.nanoTime())) {
      switchboard.onSpinWait();
      return 0;
    }
    long nanos = prepareToSleep(timeoutNanos);
    nextSelectNanos = nowNanos;
    try {
      nanos = switchboard.lieDown(Math.max(0, nanos), onSelected);
    } catch (IOException e) {
      fail(e);
    }
    return ready.isEmpty() && events.isEmpty() ? nanos : 0;
  }

  private long prepareToSleep(long timeoutNanos) {
    advanceClock(host.nanoTime());
    payAcknowledgements();
    while (!hot.isEmpty()) {
      cool(hot.size() - 1);
    }
    return watched.isEmpty() ? timeoutNanos : Math.min(timeoutNanos, nextTickNanos - nowNanos);
  }

  /** The flag is what counts, because any selection uses up the selector's own wake-up. */
  void wake() {
    woken.set(true);
    if (sleeping) {
      switchboard.wakeUp();
    }
  }

  void sawInput(Link link, boolean moreFollows) {
    lull.onInput(moreFollows);
    if (link.isDirect()) {
      // Asking its switchboard is as cheap as asking the link.
      return;
    }
    link.streak =
        nowNanos - link.lastInputNanos > COOL_NANOS ? 1 : Math.min(link.streak + 1, HOT_STREAK);
    link.lastInputNanos = nowNanos;
    if (link.streak == HOT_STREAK && !hot.contains(link)) {
      if (hot.size() < MAX_HOT) {
        hot.add(link);
        link.setHot(true);
      } else {
        crowdedUntilNanos = nowNanos + COOL_NANOS;
      }
    }
  }

  /** Frees the descriptors, and with them the ports, of sockets that have been closed. */
  void releaseClosed() {
    select(0);
  }

  void close() {
    for (Object owner : switchboard.owners()) {
      Source source = (Source) owner;
      // One last turn sends what is left and drains the input, which would cause a reset.
      source.serve();
      source.abort();
    }
    switchboard.close();
  }

  private void advanceClock(long hostNanos) {
    if (hostNanos - lastPassHostNanos > 0) {
      nowNanos += Math.min(hostNanos - lastPassHostNanos, MAX_GAP_NANOS);
      lastPassHostNanos = hostNanos;
    }
  }

  private void select(long timeoutNanos) {
    try {
      switchboard.select(timeoutNanos, onSelected);
    } catch (IOException e) {
      fail(e);
    }
  }

  private void poll() {
    try {
      switchboard.poll(nowNanos, onSelected);
    } catch (IOException e) {
      fail(e);
    }
  }

  private void fail(IOException cause) {
    if (!failed) {
      failed = true;
      events.add(this, new Event.DeviceFailed("the selector failed: " + cause.getMessage()));
    }
  }

  private void selected(Object owner) {
    enqueue((Source) owner);
  }

  private void enqueue(Source source) {
    if (!source.queued) {
      source.queued = true;
      ready.add(source);
    }
  }

  private void enqueueHot() {
    for (int i = hot.size() - 1; i >= 0; i--) {
      Link link = hot.get(i);
      enqueue(link);
      if (nowNanos - link.lastInputNanos > COOL_NANOS) {
        cool(i);
      }
    }
  }

  private void cool(int index) {
    Link link = hot.remove(index);
    link.streak = 0;
    link.setHot(false);
  }

  private void serveReady() {
    for (Source source = ready.poll(); source != null; source = ready.poll()) {
      source.queued = false;
      if (!source.serve()) {
        break;
      }
    }
    if (nowNanos >= nextTickNanos) {
      tick();
    }
  }

  private void tick() {
    nextTickNanos = nowNanos + TICK_NANOS;
    for (int left = watched.size(); left > 0; left--) {
      Source source = watched.remove();
      source.watched = false;
      if (source.tick(nowNanos)) {
        watch(source);
      }
    }
  }
}
