package dev.twinwire.core.call;

import dev.twinwire.core.message.Inbound;
import dev.twinwire.core.transmit.Outbox;
import dev.twinwire.core.util.Chain;

/** One connection's calls from its peer, which {@link Calls} admits. */
public final class Callee {
  final Outbox outbox;
  final Chain<Inbound> waiting = new Chain<>();
  final Chain<ServedCall> open = new Chain<>();

  /** Its place among those whose calls wait for memory. */
  final Chain.Link<Callee> link = new Chain.Link<>(this);

  public Callee(Outbox outbox) {
    this.outbox = outbox;
  }
}
