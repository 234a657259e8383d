package dev.twinwire.tcp;

import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.DetachedRequest;
import dev.twinwire.spi.TransportException;
import dev.twinwire.tcp.pipe.LoosePipe;
import dev.twinwire.tcp.pipe.Switchboard;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;

/** An incoming connection that has said what it wants, on its way to another device. */
final class DetachedApplicant implements DetachedRequest {
  private final LoosePipe pipe;
  private final Handshake handshake;
  private final AtomicBoolean used = new AtomicBoolean();

  DetachedApplicant(LoosePipe pipe, Handshake handshake) {
    this.pipe = pipe;
    this.handshake = handshake;
  }

  ConnectRequest moveTo(TcpDevice device, Switchboard switchboard) {
    use();
    try {
      return new Applicant(device, switchboard.adopt(pipe), handshake);
    } catch (IOException e) {
      throw new TransportException(
          TransportException.Reason.OTHER, "cannot take the connection over: " + e.getMessage(), e);
    }
  }

  @Override
  public void reject(byte[] privateData) {
    Checks.privateData(privateData);
    use();
    pipe.dismiss(Handshake.encode(FrameType.REJECT, privateData));
  }

  private void use() {
    if (used.getAndSet(true)) {
      throw new IllegalStateException("the request has been adopted or rejected");
    }
  }
}
