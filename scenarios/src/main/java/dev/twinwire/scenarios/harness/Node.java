package dev.twinwire.scenarios.harness;

import dev.twinwire.AcceptHandler;
import dev.twinwire.Buffer;
import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Listener;
import dev.twinwire.Statistics;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import dev.twinwire.core.inspect.Inspection;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.sim.faults.FaultyBackend;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Trait;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A bare worker in a cluster. What is made through the node is cleaned up with it, so a scenario
 * frees and closes only what it wants to watch.
 */
public class Node {
  /** Where a node is in its life. */
  public enum State {
    RUNNING,
    PAUSED,
    /** Its worker has been told to close, and has not yet. */
    CLOSING,
    /** Its device answers nobody, and its worker stands still. */
    DEAD,
    CLOSED
  }

  private final Cluster cluster;
  private final String name;
  private final FaultyBackend faults;
  private final Twinwire context;
  private final Worker worker;
  private final List<Endpoint> endpoints = new ArrayList<>();
  private final Deque<Endpoint> accepted = new ArrayDeque<>();
  private final List<Buffer> buffers = new ArrayList<>();
  private final Set<Op> pending = new LinkedHashSet<>();
  private @Nullable Listener listener;
  private @Nullable InetSocketAddress address;
  private State state = State.RUNNING;

  /** Starts a worker in a context whose backend is {@code faults}. */
  protected Node(Cluster cluster, String name, FaultyBackend faults, Twinwire context) {
    this.cluster = cluster;
    this.name = name;
    this.faults = faults;
    this.context = context;
    this.worker = context.newWorker();
  }

  /** Returns the name that reports call it by. */
  public String name() {
    return name;
  }

  /** Returns the cluster that drives it. */
  public Cluster cluster() {
    return cluster;
  }

  /** Returns its worker. Wait through the cluster: the worker's own waits drive no other node. */
  public Worker worker() {
    return worker;
  }

  /** Returns the context of its worker. */
  public Twinwire context() {
    return context;
  }

  /** Returns what injects faults into its host. */
  public FaultyBackend faults() {
    return faults;
  }

  /** Returns whether its kind of device has a trait. */
  public boolean has(Trait trait) {
    try (Device device = faults.open(worker.address())) {
      return device.traits().contains(trait);
    }
  }

  /** Returns the view of its worker's insides. */
  public Inspection inspection() {
    return (Inspection) worker;
  }

  /** Returns where it is in its life. */
  public State state() {
    return state;
  }

  /** Notes what the caller has done to its worker or its host. */
  public void mark(State reached) {
    state = reached;
    if (reached == State.CLOSED) {
      endpoints.clear();
    }
  }

  /** Returns whether its worker is to make progress. */
  public boolean isRunning() {
    return state == State.RUNNING;
  }

  /** Returns its worker's counters. */
  public Statistics statistics() {
    return worker.statistics();
  }

  /** Fails unless its worker has been in this rare situation, which shows that a scenario bites. */
  public void verifyReached(Probe probe) {
    Check.that(inspection().hits(probe) > 0, name + " has reached " + probe);
  }

  /** Returns pool memory that is freed with the node. */
  public MemorySegment allocate(long bytes) {
    Buffer buffer = worker.allocate(bytes);
    buffers.add(buffer);
    return buffer.segment();
  }

  /** Returns pool memory that holds a payload, and is freed with the node. */
  public MemorySegment payload(long key, long bytes) {
    return Payload.fill(allocate(bytes), key);
  }

  /** Starts a request, and drives the cluster for as long as the worker is busy. */
  public Op start(String what, ToLongFunction<Completion> operation) {
    Op op = new Op(this, what);
    long id = operation.applyAsLong(op::complete);
    if (id == Worker.BUSY) {
      cluster.until(
          "room for " + op,
          () -> {
            op.started(operation.applyAsLong(op::complete));
            return op.id() != Worker.BUSY;
          });
    } else {
      op.started(id);
    }
    pending.add(op);
    return op;
  }

  /** Receives a message from any peer. */
  public Op receive(long tag, long mask, MemorySegment memory) {
    return start(
        "receive of tag " + tag + " from anyone",
        done -> worker.receive(tag, mask, memory, 0, memory.byteSize(), done));
  }

  /** Returns where it listens, or last did. If it never has, it now accepts everyone there. */
  public InetSocketAddress address() {
    return address != null
        ? address
        : listen(incoming -> accepted.add(adopt(incoming.accept()).endpoint()));
  }

  /** Listens on a new port, and returns its address. */
  public InetSocketAddress listen(AcceptHandler handler) {
    listener = worker.listen(0, handler);
    address = listener.address();
    return address;
  }

  /** Returns whether it has a listener that {@link #unlisten} has not closed. */
  public boolean isListening() {
    return listener != null;
  }

  /** Closes its listener. */
  public void unlisten() {
    Check.present(listener, name + "'s listener").close();
    listener = null;
  }

  /** Drives the cluster until {@link #address} has had one more connection, and returns it. */
  public Side accept() {
    cluster.until(name + " to accept a connection", () -> !accepted.isEmpty());
    return new Side(this, accepted.remove());
  }

  /** A connection under way, and the request that makes it. */
  public record Attempt(Side side, Op op) {}

  /** Starts to connect. */
  public Attempt dial(InetSocketAddress peer, byte[] token) {
    Op op =
        start(
            "connect",
            done -> adopt(worker.connect(peer, token, done)).endpoint().connectRequest());
    return new Attempt(new Side(this, endpoints.getLast()), op);
  }

  /** Connects, and drives the cluster until that is done. */
  public Side connect(InetSocketAddress peer) {
    Attempt attempt = dial(peer, new byte[0]);
    attempt.op().done();
    return attempt.side();
  }

  /** Connects to another node, and drives the cluster until both have their endpoint. */
  public Link connect(Node other) {
    return new Link(connect(other.address()), other.accept());
  }

  /** Takes on an endpoint that was made on the worker itself, to close it with the node. */
  public Side adopt(Endpoint endpoint) {
    endpoints.add(endpoint);
    return new Side(this, endpoint);
  }

  /** Stops driving the worker, as a garbage collection would. Its device carries on. */
  public void pause() {
    state = State.PAUSED;
  }

  /** Ends a {@link #pause}. */
  public void resume() {
    if (state == State.PAUSED) {
      state = State.RUNNING;
    }
  }

  /** Has the host lose power: from now on nothing answers there, and nobody is told. */
  public void dieSilently() {
    faults.silenceDevices();
    // The fault is carried out by the next poll.
    worker.progress();
    state = State.DEAD;
  }

  /** Drives this worker alone, and sleeps on its device in between, as a server would. */
  public void serveUntil(BooleanSupplier finished) {
    while (!finished.getAsBoolean()) {
      if (worker.progress() == 0) {
        worker.awaitWork(Host.UNLIMITED);
      }
      cluster.rethrowFailure();
    }
  }

  /** Closes its endpoints while their peers make progress, then closes and audits the worker. */
  public void close() {
    startClosing();
    cluster.until(name + "'s endpoints to close", this::isDisconnected);
    finishClosing();
  }

  int progress() {
    return isRunning() ? worker.progress() : 0;
  }

  void ended(Op op) {
    pending.remove(op);
  }

  void startClosing() {
    if (state == State.CLOSED) {
      return;
    }
    Check.equal(List.of(), inspection().checkInvariants(), name + "'s broken invariants");
    if (state == State.DEAD) {
      faults.failDevices();
    }
    state = State.RUNNING;
    endpoints.forEach(Endpoint::close);
  }

  boolean isDisconnected() {
    while (!endpoints.isEmpty() && endpoints.getLast().state() == Endpoint.State.CLOSED) {
      endpoints.removeLast();
    }
    return endpoints.isEmpty();
  }

  void finishClosing() {
    if (state == State.CLOSED) {
      return;
    }
    buffers.forEach(Buffer::close);
    state = State.CLOSED;
    worker.close();
    Check.equal(List.of(), List.copyOf(pending), "requests that never ended");
  }

  /** Closes without waiting for any peer, after a failure. */
  public void abandon() {
    if (state != State.CLOSED) {
      state = State.CLOSED;
      faults.failDevices();
      worker.close();
    }
  }

  String describePending() {
    return state == State.CLOSED ? "" : worker.describePending();
  }

  @Override
  public String toString() {
    return name;
  }
}
