package dev.twinwire.core.device;

import dev.twinwire.LimitException;
import dev.twinwire.Settings;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.pin.Pin;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.stats.Log;
import dev.twinwire.core.util.Timers;
import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import dev.twinwire.spi.internal.AtomicUnit;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Has a NIC carry out, one at a time, the atomics that reach its worker over software devices. It
 * opens a {@link Loopback} when the first comes.
 *
 * <p>It exists because a NIC's atomics are not atomic against the CPU's. A worker without a NIC
 * needs no relay, since its one thread runs all atomics. The relay pins two pages, and keeps up to
 * 16 words registered while the pin budget has room.
 */
public final class AtomicRelay implements AtomicUnit {
  static final int QUEUE_PAIRS = 2;

  /** One for the work, and one that a destroyed queue pair may have left. */
  static final int COMPLETIONS = 2;

  /** The time-out passes in slices, so that a pause of the worker counts as one at most. */
  private static final int SLICES = 8;

  private static final long FIRST_RETRY_NANOS = 100_000;
  private static final long LONGEST_RETRY_NANOS = 100_000_000;

  private final Host host;
  private final Device device;
  private final Duration timeout;
  private final Queue<Job> waiting = new ArrayDeque<>();
  private final WorkRequest[] work = {new WorkRequest(1)};

  private @Nullable Wiring wiring;
  private @Nullable Loopback loopback;

  /** The job that the NIC has. */
  private @Nullable Job flight;

  private long posts;
  private int slicesLeft;
  private boolean progressed;
  private long retryNanos = FIRST_RETRY_NANOS;
  private String obstacle = "";
  private boolean complained;

  private record Wiring(
      CompletionQueue completions,
      Timers.Timer turn,
      Timers.Timer deadline,
      Counters counters,
      RelayMemory memory) {}

  AtomicRelay(Host host, Device device, Settings settings) {
    this.host = host;
    this.device = device;
    timeout = settings.peerTimeout();
  }

  /** Gives it the NIC's completion queue, whose poller passes on what is not for an endpoint. */
  public void start(
      CompletionQueue completions, RelayMemory memory, Timers timers, Counters counters) {
    wiring =
        new Wiring(
            completions,
            timers.newDeadline(this::advance),
            timers.newDeadline(this::onSlice),
            counters,
            memory);
  }

  /**
   * Takes the memory that it cannot do without, before the first exposure that allows atomics: a
   * page for results, and the budget for one word.
   *
   * @throws LimitException if there is no room for that
   */
  public void prepare() {
    memory().prepare();
  }

  @Override
  public void submit(Job job) {
    waiting.add(job);
    progressed = true;
    if (waiting.size() == 1 && flight == null) {
      startWaiting();
      wiring().turn.start(0);
    }
  }

  @Override
  public void onKeysChanged() {
    memory().forget();
    if (flight != null && flight.word() == null) {
      reset("an exposure was revoked");
    }
  }

  /** Returns the queue pairs of the jobs that have not ended, each once. */
  public List<QueuePair> waitingQueuePairs() {
    return Stream.concat(Stream.ofNullable(flight), waiting.stream())
        .map(Job::queuePair)
        .distinct()
        .toList();
  }

  /** Returns whether jobs wait, and something has been done for them since the last call. */
  public boolean takeProgress() {
    boolean moved = progressed && (flight != null || !waiting.isEmpty());
    progressed = false;
    return moved;
  }

  /** Takes an event if it is about the loopback, and returns whether it was. */
  public boolean handle(Event event) {
    if (loopback == null || !loopback.handle(event)) {
      return false;
    }
    if (loopback.state() == Loopback.State.BROKEN) {
      reset("its connection to itself ended: " + event);
    } else {
      advance();
    }
    return true;
  }

  /** Takes a completion that is no endpoint's. */
  public void onCompletion(WorkCompletion completion) {
    Job landed = flight;
    if (landed == null || completion.id() != WorkId.relayed(posts)) {
      return;
    }
    if (completion.status() != WorkStatus.SUCCESS) {
      reset("an atomic ended as " + completion.status());
      return;
    }
    flight = null;
    memory().takeBack();
    wiring().counters.hit(Probe.ATOMIC_RELAYED);
    startWaiting();
    landed.succeed(memory().found());
    advance();
  }

  private void advance() {
    progressed = true;
    try {
      while (flight == null && !waiting.isEmpty()) {
        MemorySegment word = waiting.element().word();
        if (word == null) {
          waiting.remove().fail();
          startWaiting();
        } else if (!post(waiting.element(), word)) {
          return;
        }
      }
      if (flight == null) {
        wiring().deadline.stop();
      }
    } catch (LimitException e) {
      obstacle = String.valueOf(e.getMessage());
      retryLater();
    } catch (TransportException e) {
      reset(String.valueOf(e.getMessage()));
    }
  }

  /** Returns false if that has to wait for an event or the timer. */
  private boolean post(Job job, MemorySegment target) {
    QueuePair queuePair = connect();
    if (queuePair == null) {
      return false;
    }
    Pin word = memory().lend(target);
    long id = WorkId.relayed(++posts);
    Pin into = memory().result();
    (job.compares()
            ? work[0].compareAndSwap(
                id, word.address(), word.remoteKey(), job.operand(), job.swap())
            : work[0].fetchAndAdd(id, word.address(), word.remoteKey(), job.operand()))
        .add(into.address(), Long.BYTES, into.localKey());
    if (queuePair.post(work, 1) == 0) {
      memory().takeBack();
      obstacle = "it takes no work";
      retryLater();
      return false;
    }
    flight = waiting.remove();
    return true;
  }

  private @Nullable QueuePair connect() {
    if (loopback == null) {
      QueuePairSpec spec =
          QueuePairSpec.builder(wiring().completions)
              .sendDepth(1)
              .receiveDepth(1)
              .answerTimeout(timeout)
              .build();
      obstacle = "it does not connect to itself";
      loopback = new Loopback(device, memory().domain(), spec, host.newIncarnation());
    }
    return loopback.queuePair();
  }

  /** Fails the work in flight, which may have been done. The rest get a new connection soon. */
  private void reset(String cause) {
    obstacle = cause;
    if (loopback != null) {
      loopback.close();
      loopback = null;
    }
    memory().forget();
    memory().takeBack();
    Job lost = flight;
    flight = null;
    if (lost != null) {
      lost.fail();
    }
    retryLater();
  }

  /** Gives the oldest job its time. */
  private void startWaiting() {
    slicesLeft = SLICES;
    retryNanos = FIRST_RETRY_NANOS;
    wiring().deadline.start(timeout.toNanos() / SLICES);
  }

  private void retryLater() {
    wiring().turn.start(retryNanos);
    retryNanos = Math.min(2 * retryNanos, LONGEST_RETRY_NANOS);
  }

  private void onSlice() {
    if (--slicesLeft > 0) {
      wiring().deadline.start(timeout.toNanos() / SLICES);
    } else {
      giveUp();
    }
  }

  private void giveUp() {
    if (!complained) {
      complained = true;
      Log.warn(
          "the device "
              + device.name()
              + " has not carried out an atomic for a peer on another path within "
              + timeout
              + ", so that peer loses its connection: "
              + obstacle);
    }
    if (flight == null && !waiting.isEmpty()) {
      waiting.remove().fail();
    }
    reset(obstacle);
    startWaiting();
  }

  /** Lets go of the words that it has kept registered. */
  public void tidy() {
    memory().forget();
  }

  private Wiring wiring() {
    return Objects.requireNonNull(wiring);
  }

  private RelayMemory memory() {
    return wiring().memory;
  }

  /** Frees all that it has. */
  public void close() {
    reset("");
    memory().close();
  }
}
