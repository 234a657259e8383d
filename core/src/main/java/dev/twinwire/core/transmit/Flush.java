package dev.twinwire.core.transmit;

import dev.twinwire.Status;
import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.operation.Requests;

/** Waits until it is the oldest request of its outbox, and then for the peer's device. */
public final class Flush extends Outgoing {
  /** The count of work that has to be confirmed. */
  private long awaited;

  public Flush(Requests requests) {
    super(requests);
  }

  /** Queues it, and returns its id. */
  public long submit(Outbox outbox) {
    Connection connection = outbox.connection;
    concern(connection, 0, 0);
    if (outbox.wasDelivered()
        && connection.isHandshakeDone()
        && !connection.isCloseAskedFor()
        && connection.status().equals(Status.PEER_CLOSED)) {
      // The peer got everything and left, which must not depend on how soon we noticed.
      succeed();
      return id();
    }
    return outbox.submit(this);
  }

  @Override
  protected boolean step() {
    Packets packets = outbox().packets;
    if (phase() == Phase.QUEUED) {
      awaitPeer();
      awaited = packets.dataMark();
      packets.queue.expectFlushes();
    }
    if (packets.queue.confirmed() < awaited) {
      packets.askForConfirmation();
      return false;
    }
    succeed();
    return true;
  }

  @Override
  protected Lane lane() {
    return Lane.NONE;
  }

  @Override
  protected boolean mayHaveHappened() {
    return true;
  }

  @Override
  protected String kind() {
    return "flush";
  }

  @Override
  protected String waitsFor() {
    return "waits for earlier requests and the peer's device" + describeCredits();
  }

  @Override
  protected void clear() {
    super.clear();
    awaited = 0;
  }
}
