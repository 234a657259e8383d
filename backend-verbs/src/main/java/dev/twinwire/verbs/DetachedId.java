package dev.twinwire.verbs;

import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.DetachedRequest;
import dev.twinwire.spi.TransportException;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The id of a request between two devices. Meanwhile it has an event channel of its own, which
 * keeps its events and lets the first device close.
 */
final class DetachedId implements DetachedRequest {
  private final CmEvent event;
  private final AtomicBoolean used = new AtomicBoolean();

  DetachedId(CmEvent event) {
    CFunction.RDMA_MIGRATE_ID.call(event.id(), 0).check("pass a connection request on");
    this.event = event;
  }

  ConnectRequest moveTo(VerbsDevice device) {
    use();
    try {
      device.connections.takeOver(event.id());
    } catch (TransportException e) {
      refuse(new byte[0]);
      throw e;
    }
    return new VerbsRequest(device, event, _ -> {});
  }

  @Override
  public void reject(byte[] privateData) {
    ConnectionManager.checkPrivateData(privateData);
    use();
    refuse(privateData);
  }

  private void refuse(byte[] privateData) {
    ConnectionManager.reject(event.id(), privateData);
    CFunction.RDMA_DESTROY_ID.call(event.id());
  }

  private void use() {
    if (used.getAndSet(true)) {
      throw new IllegalStateException("the request has been adopted or rejected");
    }
  }
}
