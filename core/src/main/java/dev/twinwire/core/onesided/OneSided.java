package dev.twinwire.core.onesided;

import dev.twinwire.Effect;
import dev.twinwire.Status;
import dev.twinwire.core.operation.Requests;
import dev.twinwire.core.transmit.Outgoing;
import dev.twinwire.core.transmit.Packets;
import dev.twinwire.spi.WorkRequest;
import org.jspecify.annotations.Nullable;

/** A request that the device carries out without the peer's worker. */
abstract class OneSided extends Outgoing {
  OneSided(Requests requests) {
    super(requests);
  }

  /** Posts its only work. */
  final boolean postOnly(Packets packets, WorkRequest work) {
    packets.queue.attach(this, 0);
    if (!packets.postWork(work)) {
      return false;
    }
    finish();
    return true;
  }

  @Override
  protected final Lane lane() {
    return Lane.OPERATIONS;
  }

  @Override
  protected final boolean mayHaveHappened() {
    return phase() != Phase.QUEUED;
  }

  @Override
  protected final void onFinished(@Nullable Status failure) {
    endAs(
        payload.lease.isIntact() ? failure : Status.MEMORY_LOST,
        position() > 0 ? Effect.UNKNOWN : Effect.NONE);
  }
}
