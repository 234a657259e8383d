package dev.twinwire.core.engine;

import dev.twinwire.AcceptHandler;
import dev.twinwire.Arrival;
import dev.twinwire.ArrivalHandler;
import dev.twinwire.Buffer;
import dev.twinwire.CallHandler;
import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Exposure;
import dev.twinwire.LeakException;
import dev.twinwire.Listener;
import dev.twinwire.Result;
import dev.twinwire.Right;
import dev.twinwire.Settings;
import dev.twinwire.Statistics;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import dev.twinwire.core.device.Lineup;
import dev.twinwire.core.inspect.Inspection;
import dev.twinwire.core.inspect.Ledger;
import dev.twinwire.core.inspect.Observer;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.message.AbstractInbox;
import dev.twinwire.core.message.Source;
import dev.twinwire.core.operation.Door;
import dev.twinwire.core.operation.Request;
import dev.twinwire.core.pin.PinBudget;
import dev.twinwire.core.util.Age;
import dev.twinwire.core.util.Chain;
import dev.twinwire.spi.Capability;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A worker: the user's calls, passed on to the engine's parts. */
public final class BareWorker extends AbstractInbox implements Worker, Inspection {
  final DutyCycle cycle;
  final Engine engine;

  private final Door door;

  private final PinBudget budget;
  private final InetAddress address;
  private final Consumer<BareWorker> onClosed;
  private final Chain<PoolArena> arenas = new Chain<>();
  private final long spinNanos;
  private boolean inProgress;
  private boolean closeAskedFor;
  private @Nullable AssertionError callbackError;

  private BareWorker(Engine engine, PinBudget budget, Consumer<BareWorker> onClosed) {
    super(engine.matching);
    this.engine = engine;
    door = engine.door;
    this.budget = budget;
    this.onClosed = onClosed;
    spinNanos = FrontSupport.spinNanos(engine.host, engine.settings);
    cycle = new DutyCycle(engine);
    address = engine.nics.address();
  }

  /** Opens a worker for the calling thread, or throws with nothing left open. */
  public static BareWorker open(
      Lineup lineup, Settings settings, PinBudget budget, Consumer<BareWorker> onClosed) {
    BareWorker worker = new BareWorker(Fit.start(lineup, settings, budget), budget, onClosed);
    worker.cycle.start();
    return worker;
  }

  /** Returns whether the calling thread may use it. */
  public boolean belongsToThisThread() {
    return door.isOwner();
  }

  @Override
  protected @Nullable Source source() {
    return null;
  }

  @Override
  public InetAddress address() {
    return address;
  }

  @Override
  public boolean supports(Capability capability) {
    return engine.nics.supports(capability);
  }

  @Override
  public Listener listen(int port, AcceptHandler handler) {
    checkNotClosing();
    if (port < 0 || port > 0xFFFF) {
      throw new IllegalArgumentException("a port is 0 to 65535, not " + port);
    }
    return listen(new InetSocketAddress(address, port), handler);
  }

  @Override
  public Listener listen(InetSocketAddress local, AcceptHandler handler) {
    checkNotClosing();
    return engine.listeners.listen(local, Objects.requireNonNull(handler, "handler"));
  }

  @Override
  public Listener distribute(InetSocketAddress local, ArrivalHandler handler) {
    checkNotClosing();
    return engine.listeners.distribute(local, Objects.requireNonNull(handler, "handler"));
  }

  @Override
  public Endpoint adopt(Arrival arrival, AcceptHandler handler) {
    checkNotClosing();
    Objects.requireNonNull(handler, "handler");
    if (!(arrival instanceof LooseArrival loose)) {
      throw new IllegalArgumentException(arrival + " does not come from Worker.distribute");
    }
    return engine.sessions.adopt(loose, handler);
  }

  @Override
  public Endpoint connect(InetSocketAddress peer, byte[] token, Completion completion) {
    door.checkOpen(completion);
    checkNotClosing();
    return engine.sessions.connect(peer, token, completion);
  }

  @Override
  public Buffer allocate(long bytes) {
    door.checkOpen();
    if (bytes < 0) {
      throw new IllegalArgumentException("a buffer's size must not be negative: " + bytes);
    }
    engine.errands.collectFreed();
    return new PoolBuffer(engine, engine.memory.buffers.allocate(bytes));
  }

  @Override
  @SuppressWarnings("MustBeClosedChecker") // The pool arena owns it.
  public Arena newArena() {
    door.checkOpen();
    PoolArena arena = new PoolArena(Arena.ofConfined(), this::allocate);
    arenas.add(arena.link);
    return arena;
  }

  @Override
  public Exposure expose(MemorySegment memory, Set<Right> rights) {
    return engine.exposures.expose(memory, rights, null);
  }

  @Override
  public void handle(int handlerId, @Nullable CallHandler handler) {
    door.checkOpen();
    engine.calls.handle(handlerId, handler, false);
  }

  @Override
  public void handleLent(int handlerId, CallHandler handler) {
    door.checkOpen();
    engine.calls.handle(handlerId, Objects.requireNonNull(handler, "handler"), true);
  }

  @Override
  public boolean cancel(long id) {
    door.checkThread();
    Request request = engine.requests.pending(id);
    if (request != null) {
      request.cancel(Status.CANCELLED);
    }
    return request != null;
  }

  @Override
  public boolean setTimeout(long id, long timeoutNanos) {
    door.checkThread();
    Request request = engine.requests.pending(id);
    if (request != null) {
      request.setTimeout(timeoutNanos);
      if (request.endpoint() instanceof BareEndpoint endpoint && endpoint.connectRequest() == id) {
        endpoint.session.route.onConnectDeadline(timeoutNanos);
      }
    }
    return request != null;
  }

  @Override
  public int progress() {
    checkOutsideCallback();
    if (door.isClosed()) {
      return 0;
    }
    int work = turn();
    if (closeAskedFor) {
      shutDown();
    }
    return work;
  }

  @Override
  public void awaitWork(long timeoutNanos) {
    checkOutsideCallback();
    door.checkOpen();
    cycle.sleep(timeoutNanos);
  }

  @Override
  public Result await(long id) {
    checkOutsideCallback();
    if (!engine.requests.isLive(id)) {
      throw new IllegalArgumentException(
          id == BUSY
              ? "no request was started, because the worker was busy; make progress and try again"
              : "request #"
                  + Long.toHexString(id)
                  + " is not pending; await it before any progress delivers it");
    }
    engine.requests.watch(id);
    boolean interrupted = false;
    try {
      long idleSince = engine.host.nanoTime();
      Result result;
      while ((result = engine.requests.watched()) == null) {
        if (Thread.interrupted()) {
          interrupted = true;
          cancel(id);
        }
        if (progress() > 0) {
          idleSince = engine.host.nanoTime();
        } else if (engine.host.nanoTime() - idleSince >= spinNanos) {
          awaitWork(Long.MAX_VALUE);
        }
      }
      return result;
    } finally {
      engine.requests.watch(0);
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public void wake() {
    engine.nics.wake();
  }

  @Override
  public void invalidate(MemorySegment memory) {
    engine.memory.cache.invalidate(memory);
  }

  @Override
  public Statistics statistics() {
    return engine.statistics();
  }

  @Override
  public String describePending() {
    door.checkThread();
    return String.join("\n", engine.describePending());
  }

  @Override
  public void close() {
    door.checkThread();
    closeAskedFor = true;
    if (!inProgress && !door.isClosed()) {
      shutDown();
    }
  }

  @Override
  public String toString() {
    return "worker on " + address.getHostAddress();
  }

  @Override
  public long hits(Probe probe) {
    return engine.counters.hits(probe);
  }

  @Override
  public void wrapCountersSoon() {
    engine.sessions.wrapSequencesSoon();
    engine.requests.wrapIdsSoon();
  }

  @Override
  public void age(int bits) {
    Age age = new Age(bits);
    engine.sessions.age(age);
    engine.requests.age(age);
    engine.matching.age(age);
    engine.timers.age(age);
    engine.paths.all.forEach(path -> path.poller.age(age));
    engine.receiveBudget.packets.age(age);
  }

  @Override
  public void dropExtensions() {
    engine.sessions.dropExtensions();
  }

  @Override
  public void tidy() {
    cycle.tidy();
  }

  @Override
  public void observe(Observer observer) {
    engine.sender.observe(observer);
    engine.matching.observe(observer);
  }

  @Override
  public Ledger ledger(Endpoint endpoint) {
    return ((BareEndpoint) endpoint).session.connection.flow.ledger();
  }

  @Override
  public List<String> checkInvariants() {
    return Audit.checkInvariants(engine, budget);
  }

  /** See {@link FrontSupport#standIn}. */
  void standIn(Runnable body) {
    boolean interrupted = inProgress;
    door.borrow();
    inProgress = false;
    try {
      body.run();
    } finally {
      inProgress = interrupted;
      door.giveBack();
    }
  }

  private int turn() {
    inProgress = true;
    try {
      int work = cycle.turn();
      if (door.isClosed()) {
        throw new IllegalStateException("a stand-in closed this worker during a callback");
      }
      return work;
    } finally {
      inProgress = false;
    }
  }

  /** Keeps a callback's failed assertion for the end, so that the close is not left half done. */
  private int closingTurn() {
    try {
      return turn();
    } catch (AssertionError e) {
      callbackError = callbackError == null ? e : callbackError;
      return 1;
    }
  }

  private void shutDown() {
    if (door.isOpen()) {
      door.enter(Door.State.CLOSING);
      engine.listeners.closeAll();
      engine.errands.refuseHandovers();
      engine.sessions.all.toList().forEach(session -> session.closing.begin());
    }
    boolean interrupted = false;
    while (engine.sessions.liveCount() > 0) {
      // A set flag would turn sleeping into spinning.
      interrupted |= Thread.interrupted();
      if (closingTurn() == 0) {
        cycle.sleep(Long.MAX_VALUE);
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    // Callbacks that succeeded get their turn while they may still start the next operation.
    closingTurn();
    door.enter(Door.State.SEALED);
    engine.matching.unpostAnySource(Status.CLOSED, "");
    engine.matching.dropClaimed();
    engine.exposures.revokeAll();
    while (engine.requests.hasEnded()) {
      closingTurn();
    }
    engine.errands.collectFreed();
    door.enter(Door.State.CLOSED);
    arenas.toList().forEach(PoolArena::onWorkerClosed);
    engine.calls.close();
    List<String> leaks = Audit.dismantle(engine);
    onClosed.accept(this);
    if (callbackError != null) {
      throw callbackError;
    }
    if (!leaks.isEmpty()) {
      throw new LeakException(
          "the " + this + " was closed with something left: " + String.join("; ", leaks));
    }
  }

  private void checkNotClosing() {
    door.checkOpen();
    if (!door.isOpen()) {
      throw new IllegalStateException("this worker is closing");
    }
  }

  private void checkOutsideCallback() {
    door.checkThread();
    if (inProgress) {
      throw new IllegalStateException(
          "a callback may not make progress or wait; start the operation and return");
    }
  }
}
