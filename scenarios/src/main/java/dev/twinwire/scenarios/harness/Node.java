package dev.twinwire.scenarios.harness;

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
import dev.twinwire.spi.Host;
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
public final class Node {
  private enum State {
    RUNNING,
    PAUSED,
    /** Its device answers nobody, and its worker stands still until the audit. */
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
  private State state = State.RUNNING;

  Node(Cluster cluster, String name, FaultyBackend faults, Twinwire context) {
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

  /** Returns its worker's counters. */
  public Statistics statistics() {
    return worker.statistics();
  }

  /** Fails unless its worker has been in this rare situation, which shows that a scenario bites. */
  public void verifyReached(Probe probe) {
    Check.that(((Inspection) worker).hits(probe) > 0, name + " has reached " + probe);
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

  /** Returns an address on which it accepts everyone. */
  public InetSocketAddress address() {
    if (listener == null) {
      listener = worker.listen(0, incoming -> accepted.add(adopt(incoming.accept()).endpoint()));
    }
    return listener.address();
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
    return state == State.RUNNING ? worker.progress() : 0;
  }

  void ended(Op op) {
    pending.remove(op);
  }

  void startClosing() {
    if (state == State.CLOSED) {
      return;
    }
    Check.equal(List.of(), ((Inspection) worker).checkInvariants(), name + "'s broken invariants");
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

  /** Tells the cluster that the scenario has closed the worker itself. */
  public void markClosed() {
    state = State.CLOSED;
    endpoints.clear();
  }

  /** Closes without waiting for any peer, after a failure. */
  void abandon() {
    if (state != State.CLOSED) {
      state = State.CLOSED;
      faults.failDevices();
      worker.close();
    }
  }

  String describePending() {
    return state == State.CLOSED ? "" : worker.describePending();
  }
}
