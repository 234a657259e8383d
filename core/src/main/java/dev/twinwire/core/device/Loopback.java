package dev.twinwire.core.device;

import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.TransportException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A connection from a device to itself. It listens only until its own request has come. */
final class Loopback {
  enum State {
    CONNECTING,
    OPEN,
    BROKEN
  }

  private final byte[] secret;
  private @Nullable QueuePair near;
  private @Nullable QueuePair far;
  private @Nullable Acceptor acceptor;
  private State state = State.CONNECTING;

  /** Starts to connect, or throws with nothing left open. */
  Loopback(Device device, Domain domain, QueuePairSpec spec, long secret) {
    this.secret = ByteBuffer.allocate(Long.BYTES).putLong(secret).array();
    try {
      near = domain.createQueuePair(spec);
      far = domain.createQueuePair(spec);
      acceptor = device.listen(0);
      near.connect(acceptor.address(), this.secret);
    } catch (TransportException e) {
      close();
      throw e;
    }
  }

  State state() {
    return state;
  }

  /** Returns the end to post on, while it is open. */
  @Nullable QueuePair queuePair() {
    return state == State.OPEN ? near : null;
  }

  /** Takes an event if it is about this connection, and returns whether it was. */
  boolean handle(Event event) {
    if (event instanceof Event.ConnectRequested(Acceptor at, ConnectRequest request)) {
      boolean ours = at.equals(acceptor);
      if (ours) {
        answer(at, request);
      }
      return ours;
    }
    int number = Events.queuePairOf(event);
    if (near == null || far == null || (number != near.number() && number != far.number())) {
      return false;
    }
    if (!(event instanceof Event.Established)) {
      close();
    } else if (number == near.number()) {
      state = State.OPEN;
    }
    return true;
  }

  private void answer(Acceptor at, ConnectRequest request) {
    if (far == null
        || !Arrays.equals(secret, Arrays.copyOf(request.privateData(), secret.length))) {
      request.reject(new byte[0]);
      return;
    }
    try {
      request.accept(far, new byte[0]);
      acceptor = null;
      at.close();
    } catch (TransportException _) {
      close();
    }
  }

  /** Afterwards the device touches no memory for it. */
  void close() {
    state = State.BROKEN;
    if (acceptor != null) {
      acceptor.close();
      acceptor = null;
    }
    if (near != null) {
      near.close();
      near = null;
    }
    if (far != null) {
      far.close();
      far = null;
    }
  }
}
