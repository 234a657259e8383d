package dev.twinwire.verbs;

import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.DetachedRequest;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.verbs.Structs.CmId;
import java.net.InetSocketAddress;
import java.util.function.Consumer;

/** A peer's request, which owns its id until it is answered. */
final class VerbsRequest implements ConnectRequest {
  private enum Answer {
    NONE,
    GIVEN,
    /** Its acceptor closed, and rejected it. */
    FORCED
  }

  private final VerbsDevice device;
  private final CmEvent event;
  private final InetSocketAddress remoteAddress;
  private final Consumer<VerbsRequest> onAnswered;
  private Answer answer = Answer.NONE;

  VerbsRequest(VerbsDevice device, CmEvent event, Consumer<VerbsRequest> onAnswered) {
    this.device = device;
    this.event = event;
    this.onAnswered = onAnswered;
    remoteAddress = SocketAddresses.decode(event.id() + CmId.DST_STORAGE);
  }

  @Override
  public InetSocketAddress remoteAddress() {
    return remoteAddress;
  }

  @Override
  public byte[] privateData() {
    return event.privateData().clone();
  }

  @Override
  public void accept(QueuePair queuePair, byte[] privateData) {
    requireUnanswered();
    ConnectionManager.checkPrivateData(privateData);
    VerbsQueuePair pair = device.sibling(queuePair, VerbsQueuePair.class);
    pair.requireUnused();
    answered();
    pair.connection().accept(event, privateData);
  }

  @Override
  public DetachedRequest detach() {
    requireUnanswered();
    DetachedRequest detached = new DetachedId(event);
    answered();
    return detached;
  }

  @Override
  public void reject(byte[] privateData) {
    ConnectionManager.checkPrivateData(privateData);
    if (answer != Answer.FORCED) {
      requireUnanswered();
      answered();
      refuse(privateData);
    }
  }

  void turnAway() {
    answer = Answer.FORCED;
    refuse(new byte[0]);
  }

  private void requireUnanswered() {
    if (answer != Answer.NONE) {
      throw new IllegalStateException(
          "the request from " + remoteAddress + " has been answered, or its acceptor is closed");
    }
  }

  private void answered() {
    answer = Answer.GIVEN;
    onAnswered.accept(this);
  }

  private void refuse(byte[] privateData) {
    ConnectionManager.reject(event.id(), privateData);
    device.connections.destroyId(event.id());
  }
}
