package dev.twinwire.sim;

import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.DetachedRequest;
import dev.twinwire.spi.QueuePair;
import java.net.InetSocketAddress;
import java.util.function.Consumer;

/** A peer's request, at one device. */
final class SimRequest implements ConnectRequest {
  private enum Answer {
    NONE,
    GIVEN,
    /** The acceptor closed and rejected it. */
    FORCED
  }

  /** What the peer said, and the way back to it. */
  @SuppressWarnings("ArrayRecordComponent") // Nobody else has the array.
  record Knock(
      Connector caller,
      InetSocketAddress source,
      InetSocketAddress local,
      byte[] data,
      Connector.Line back) {}

  private final SimDevice device;
  private final World world;
  private final Knock knock;
  private final Consumer<SimRequest> onAnswered;
  private Answer answer = Answer.NONE;

  SimRequest(SimDevice device, Knock knock, Consumer<SimRequest> onAnswered) {
    this.device = device;
    this.knock = knock;
    this.onAnswered = onAnswered;
    world = device.world;
  }

  /** Gives a detached request to a device. */
  static ConnectRequest adopt(SimDevice device, DetachedRequest request) {
    if (!(request instanceof Detached loose) || !loose.process.equals(device.process)) {
      request.reject(new byte[0]);
      throw Resource.invalid("the connection request came to another process");
    }
    loose.use();
    return new SimRequest(device, loose.knock, _ -> {});
  }

  @Override
  public InetSocketAddress remoteAddress() {
    return knock.source;
  }

  @Override
  public byte[] privateData() {
    return knock.data.clone();
  }

  @Override
  public void accept(QueuePair queuePair, byte[] privateData) {
    synchronized (world) {
      world.enter();
      requireUnanswered();
      device.requireWorking();
      if (!(queuePair instanceof SimQueuePair own) || !own.domain.device.equals(device)) {
        throw Resource.invalid("the queue pair belongs to another device");
      }
      own.requireOpen();
      own.connector.accept(knock.local, knock.caller, knock.back, privateData);
      answered();
    }
  }

  @Override
  public DetachedRequest detach() {
    synchronized (world) {
      world.enter();
      requireUnanswered();
      answered();
      return new Detached(device.process, knock);
    }
  }

  @Override
  public void reject(byte[] privateData) {
    synchronized (world) {
      world.enter();
      if (answer != Answer.FORCED) {
        requireUnanswered();
        refuse(device.process, knock, privateData);
        answered();
      }
    }
  }

  void turnAway() {
    answer = Answer.FORCED;
    knock.caller.reject(knock.back, device.process, new byte[0]);
  }

  private static void refuse(SimProcess process, Knock knock, byte[] privateData) {
    knock.caller.reject(knock.back, process, privateData);
    process.node.trace(TraceEvent.Kind.CONNECTION, 0, 0, 0, "reject");
  }

  private void requireUnanswered() {
    if (answer != Answer.NONE) {
      throw new IllegalStateException(
          "the connection request has been answered, or its acceptor is closed");
    }
  }

  private void answered() {
    answer = Answer.GIVEN;
    onAnswered.accept(this);
  }

  private static final class Detached implements DetachedRequest {
    private final SimProcess process;
    private final Knock knock;
    private boolean used;

    Detached(SimProcess process, Knock knock) {
      this.process = process;
      this.knock = knock;
    }

    @Override
    public void reject(byte[] privateData) {
      synchronized (process.world) {
        process.world.enter();
        use();
        refuse(process, knock, privateData);
      }
    }

    void use() {
      if (used) {
        throw new IllegalStateException("the connection request has been adopted or rejected");
      }
      used = true;
    }
  }
}
