package dev.twinwire.core.message;

import dev.twinwire.Status;
import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.match.PostedQueue;
import dev.twinwire.core.transmit.ControlQueue;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.util.LongMap;
import org.jspecify.annotations.Nullable;

/** One connection as a source of messages: those in transit, and the receives that wait for it. */
public final class Source {
  final Connection connection;
  final ControlQueue control;

  /** The peer's transfers that more frames may come for, by the peer's id. */
  final LongMap<Inbound> transfers = new LongMap<>();

  /** The receives that are posted for this source alone, or are matched to one of its messages. */
  final Chain<Receive> receives = new Chain<>();

  private long taggedArrivals;

  public Source(Connection connection, ControlQueue control) {
    this.connection = connection;
    this.control = control;
    taggedArrivals = connection.origin;
  }

  /** Returns how the matcher knows a source, or with null any. */
  static long keyOf(@Nullable Source source) {
    return source == null ? PostedQueue.ANY_SOURCE : source.connection.serial;
  }

  public @Nullable Inbound transfer(long id) {
    return transfers.get(id);
  }

  public int receives() {
    return receives.size();
  }

  /** Ends its receives that have not matched. */
  public void unpostAll(Status status, String detail) {
    receives.toList().forEach(receive -> receive.unpost(status, detail));
  }

  /** Ends all its receives, once the queue pair is gone. Messages that arrived whole are kept. */
  public void failAll(Status status, String detail) {
    transfers.toList().forEach(message -> message.lose(status, detail));
    unpostAll(status, detail);
  }

  long countTaggedArrival() {
    return taggedArrivals++;
  }

  /** Sends, from a user's call, the grant that the call may have caused. */
  void sendControl() {
    if (!control.isEmpty()) {
      connection.owner.push();
    }
  }
}
