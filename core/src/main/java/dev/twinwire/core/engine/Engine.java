package dev.twinwire.core.engine;

import dev.twinwire.Completion;
import dev.twinwire.Settings;
import dev.twinwire.core.flow.SharedBytes;
import dev.twinwire.core.inspect.Observer;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.pin.PinBudget;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.stats.Counter;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.util.Timers;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.WorkRequest;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The parts of one worker, and the checks at its door. */
final class Engine {
  enum State {
    OPEN,
    /** Its endpoints are closing; callbacks may still start operations. */
    CLOSING,
    /** The last callbacks are running, and may not. */
    SEALED,
    CLOSED
  }

  private static final Observer NOBODY = new Observer() {};

  final Settings settings;
  final Host host;
  final Nic nic;
  final Sizing sizing;
  final long incarnation;
  final Counters counters = new Counters();
  final Timers timers;
  final SharedBytes sharedBytes;
  final Memory memory;
  final Staging staging;
  final Requests requests;
  final Cancellation cancellation;
  final Matching matching;
  final Calls calls;
  final Exposures exposures;
  final Connections connections;
  final Poller poller;

  /** The one work request that every post is described in, and the batch that holds it. */
  final WorkRequest workRequest = new WorkRequest(2);

  final WorkRequest[] batch = {workRequest};

  State state = State.OPEN;
  Observer observer = NOBODY;
  @Nullable String deviceFailure;
  boolean wrapsSoon;

  /** The work requests that endpoints may still borrow; see {@link Sizing}. */
  int spareWork;

  /** Posts since the last progress call counted them. */
  int posts;

  /** Whether the device has refused a post, which no completion will remind us of. */
  boolean refused;

  private final Thread owner = Thread.currentThread();

  Engine(Host host, Nic nic, Settings settings, PinBudget budget) {
    this.settings = settings;
    this.host = host;
    this.nic = nic;
    sizing = nic.sizing();
    incarnation = host.newIncarnation();
    spareWork = sizing.spareWork();
    timers = new Timers(host::nanoTime);
    sharedBytes = new SharedBytes(settings.sharedUnexpectedBytes());
    memory = new Memory(host, nic, settings, budget, counters);
    staging = new Staging(memory.wire, sizing);
    requests = new Requests(memory, settings, counters);
    cancellation = new Cancellation(this, settings);
    // Not the incarnation, which peers are told.
    matching = new Matching(this, new Stashes(settings, counters), host.newIncarnation());
    calls = new Calls(this);
    exposures = new Exposures(this);
    connections = new Connections(this);
    poller = new Poller(this, nic);
  }

  boolean isOwner() {
    return Thread.currentThread().equals(owner);
  }

  void checkThread() {
    if (!isOwner()) {
      throw new WrongThreadException(
          "this worker belongs to the thread "
              + owner.getName()
              + "; use it there, or use a SharedWorker");
    }
  }

  void checkOpen() {
    checkThread();
    if (isSealed()) {
      throw new IllegalStateException("this worker is closed");
    }
  }

  void checkOpen(Completion completion) {
    checkOpen();
    Objects.requireNonNull(completion, "completion; pass Completion.IGNORE for none");
  }

  boolean isSealed() {
    return state == State.SEALED || state == State.CLOSED;
  }

  boolean isClosed() {
    return state == State.CLOSED;
  }

  void require(Capability capability, String what) {
    if (!nic.limits().has(capability)) {
      throw new UnsupportedOperationException(
          "the device " + nic.device().name() + " has no " + what);
    }
  }

  /** Checks a user's call and starts its request; null if the worker is at its limit. */
  @Nullable Request start(Request.Kind kind, Completion completion) {
    checkOpen(completion);
    return requests.tryStart(kind, completion);
  }

  @Nullable Request start(
      Request.Kind kind, MemorySegment segment, long offset, long length, Completion completion) {
    checkOpen(completion);
    Block block =
        memory.check(
            segment, offset, length, kind == Request.Kind.RECEIVE || kind == Request.Kind.READ);
    Request request = requests.tryStart(kind, completion);
    if (request != null) {
      request.payload.set(segment, offset, length, block);
    }
    return request;
  }

  @Nullable Request start(Request.Kind kind, List<MemorySegment> segments, Completion completion) {
    checkOpen(completion);
    List<Payload.Part> parts = memory.check(segments, kind == Request.Kind.RECEIVE);
    Request request = requests.tryStart(kind, completion);
    if (request != null) {
      request.payload.set(parts);
    }
    return request;
  }

  void notePost() {
    posts++;
    counters.add(Counter.WORK_REQUESTS, 1);
  }

  void noteRefusal() {
    refused = true;
    counters.hit(Probe.POST_REFUSED);
  }

  void noteLateReply(long id) {
    if (requests.map.isReused(id)) {
      counters.hit(Probe.LATE_REPLY_TO_REUSED_SLOT);
    }
  }
}
