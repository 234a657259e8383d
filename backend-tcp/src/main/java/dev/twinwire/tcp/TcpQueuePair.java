package dev.twinwire.tcp;

import dev.twinwire.spi.Event;
import dev.twinwire.spi.Limits;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.SharedReceiveQueue;
import dev.twinwire.spi.WorkRequest;
import java.net.InetSocketAddress;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A queue pair: its two halves, its connection, and the one place where it enters the error state.
 */
final class TcpQueuePair implements QueuePair {
  private enum State {
    WORKING,
    FAILED,
    CLOSED
  }

  private final TcpDomain domain;
  private final TcpDevice device;
  private final TcpCompletionQueue sendCompletions;
  private final TcpCompletionQueue receiveCompletions;
  private final @Nullable TcpSharedReceiveQueue shared;
  private final Receives receives;
  private final int number;
  private final int maxScatter;
  private final int maxInlineBytes;
  private final Requester requester;
  private final Responder responder;
  private final Connection connection;
  private State state = State.WORKING;

  TcpQueuePair(TcpDomain domain, QueuePairSpec spec) {
    check(spec);
    this.domain = domain;
    this.device = domain.device();
    sendCompletions = TcpCompletionQueue.of(device, spec.sendCompletions());
    receiveCompletions = TcpCompletionQueue.of(device, spec.receiveCompletions());
    SharedReceiveQueue wanted = spec.sharedReceiveQueue();
    shared = wanted == null ? null : TcpSharedReceiveQueue.of(device, wanted);
    maxScatter = spec.maxScatter();
    maxInlineBytes = Math.min(spec.inlineBytes(), TcpDevice.MAX_INLINE_BYTES);
    receives =
        shared == null ? new Receives(domain, spec.receiveDepth(), maxScatter) : shared.receives();
    number = device.admitQueuePair();
    requester = new Requester(domain, number, spec, sendCompletions, this::enterErrorState);
    responder = new Responder(domain, number, spec, receives, receiveCompletions, this);
    connection = new Connection(this, device, spec, requester, responder);
    sendCompletions.dependents().add(this);
    receiveCompletions.dependents().add(this);
    if (shared != null) {
      shared.dependents().add(this);
    }
  }

  private static void check(QueuePairSpec spec) {
    Limits limits = TcpDevice.LIMITS;
    Checks.range("sendDepth", spec.sendDepth(), 0, limits.maxQueueDepth());
    if (spec.sharedReceiveQueue() == null) {
      Checks.range("receiveDepth", spec.receiveDepth(), 0, limits.maxQueueDepth());
    }
    Checks.range("maxScatter", spec.maxScatter(), 0, limits.maxScatter());
    Checks.range("inlineBytes", spec.inlineBytes(), 0, Integer.MAX_VALUE);
    Checks.range("rnrRetries", spec.rnrRetries(), 0, QueuePairSpec.RETRY_FOR_EVER);
    if (spec.rnrDelay().isNegative() || !spec.answerTimeout().isPositive()) {
      throw Checks.invalid("rnrDelay must not be negative, and answerTimeout must be positive");
    }
  }

  /** Returns the queue pair as this class, if it belongs to the device. */
  static TcpQueuePair of(TcpDevice device, QueuePair queuePair) {
    if (queuePair instanceof TcpQueuePair own && own.device == device) {
      return own;
    }
    throw Checks.invalid("the queue pair belongs to another device");
  }

  @Override
  public int number() {
    return number;
  }

  @Override
  public int maxInlineBytes() {
    return maxInlineBytes;
  }

  @Override
  public void connect(InetSocketAddress remote, byte[] privateData) {
    checkUnused();
    Checks.privateData(privateData);
    if (remote.isUnresolved()) {
      throw Checks.invalid("the host name " + remote.getHostString() + " is not resolved");
    }
    connection.dial(remote, privateData);
  }

  @Override
  public @Nullable InetSocketAddress localAddress() {
    return connection.localAddress();
  }

  void onAnswerReady() {
    connection.acknowledge();
  }

  void accept(Link link, byte[] privateData) {
    checkUnused();
    connection.accept(link, privateData);
  }

  private void checkUnused() {
    checkOpen();
    if (state != State.WORKING || !connection.isUnused()) {
      throw Checks.invalid(this + " has been used; a queue pair connects at most once");
    }
  }

  @Override
  public int post(WorkRequest[] batch, int count) {
    checkOpen();
    Objects.checkFromIndexSize(0, count, batch.length);
    if (state == State.WORKING && !connection.takesWork()) {
      throw Checks.invalid(this + " is not connected");
    }
    int taken = 0;
    while (taken < count
        && RequestRules.admits(
            RequestRules.faultOfSend(batch[taken], maxScatter, maxInlineBytes), taken)
        && requester.add(batch[taken])) {
      taken++;
    }
    if (state == State.FAILED) {
      requester.flush();
    } else if (taken > 0) {
      connection.workPosted(requester.outstanding() == taken, batch[taken - 1].hasMoreToCome());
    }
    return taken;
  }

  @Override
  public int postReceives(WorkRequest[] batch, int count) {
    checkOpen();
    if (shared != null) {
      throw Checks.invalid(this + " takes its receives from a shared queue");
    }
    int taken = receives.post(batch, count);
    if (state == State.FAILED) {
      responder.flushPosted();
    }
    return taken;
  }

  @Override
  public void fail() {
    checkOpen();
    enterErrorState();
  }

  @Override
  public void disconnect() {
    checkOpen();
    enterErrorState();
    connection.hangUp();
  }

  /** Stops all use of memory, and flushes all work. */
  void enterErrorState() {
    if (state != State.WORKING) {
      return;
    }
    state = State.FAILED;
    connection.fallSilent();
    requester.flush();
    responder.flushCurrent();
    if (shared == null) {
      responder.flushPosted();
    } else {
      report(new Event.LastReceiveReached(number));
    }
  }

  @Override
  public void close() {
    if (state == State.CLOSED) {
      return;
    }
    state = State.CLOSED;
    connection.fallSilent();
    connection.hangUp();
    requester.discard();
    if (shared == null) {
      responder.discard();
      receives.clear();
    } else {
      // A half-filled receive belongs to the shared queue's owner, who must get it back.
      responder.flushCurrent();
      shared.dependents().remove(this);
    }
    sendCompletions.dependents().remove(this);
    receiveCompletions.dependents().remove(this);
    domain.dependents().remove(this);
    device.events().forget(this);
    device.queuePairClosed();
  }

  void report(Event event) {
    device.events().add(this, event);
  }

  private void checkOpen() {
    Checks.open(state == State.CLOSED, this);
  }

  @Override
  public String toString() {
    return "queue pair " + number;
  }
}
