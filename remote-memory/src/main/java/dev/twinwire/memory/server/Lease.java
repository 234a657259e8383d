package dev.twinwire.memory.server;

import dev.twinwire.memory.MemoryException;
import dev.twinwire.memory.MemoryException.Reason;
import dev.twinwire.memory.wire.Request;
import org.jspecify.annotations.Nullable;

/**
 * Who has a space. It passes to a newcomer only when its holder's endpoint is drained, its keys are
 * revoked and its draft is undone, so nothing that the holder sent can land afterwards.
 */
final class Lease {
  private final String name;
  private final long serial;
  private final Store store;
  private final Counters counters;
  private @Nullable Session holder;
  private @Nullable Session successor;
  private long incarnation;
  private long newestConnection;

  Lease(String name, long serial, Store store, Counters counters) {
    this.name = name;
    this.serial = serial;
    this.store = store;
    this.counters = counters;
  }

  String name() {
    return name;
  }

  long serial() {
    return serial;
  }

  Store store() {
    return store;
  }

  /** Throws unless a request may have the space. */
  void admit(Session session, Request.Open request) {
    boolean superseded =
        switch (request.mode()) {
          case CREATE, IF_IDLE -> false;
          // A request can outlive its process, and must not fence the one that replaced it.
          case TAKE_OVER -> session.number() < newestConnection;
          case RESUME ->
              session.number() < newestConnection || request.incarnation() != incarnation;
        };
    if (superseded) {
      throw fenced();
    }
    if (request.mode() == Request.Mode.IF_IDLE
        && (successor != null || (holder != null && !holder.isEnding()))) {
      throw new MemoryException(Reason.IN_USE, "another client has the space '" + name + "' open");
    }
  }

  /** Gives the space to a session, now or when its holder is gone. */
  void acquire(Session session, long itsIncarnation) {
    incarnation = itsIncarnation;
    newestConnection = Math.max(newestConnection, session.number());
    Session overtaken = successor;
    successor = session;
    if (overtaken != null) {
      overtaken.refuseOpen(fenced());
    }
    if (holder == null) {
      handOver();
    } else if (!holder.isEnding()) {
      counters.fencings++;
      holder.end();
    }
  }

  /** Forgets a session that can no longer reach the space. */
  @SuppressWarnings("ReferenceEquality") // Sessions have no other identity.
  void release(Session session) {
    if (successor == session) {
      successor = null;
    } else if (holder == session) {
      handOver();
    }
  }

  private void handOver() {
    holder = successor;
    successor = null;
    if (holder != null) {
      holder.granted();
    }
  }

  private MemoryException fenced() {
    return new MemoryException(
        Reason.FENCED, "a newer client has taken over the space '" + name + "'");
  }
}
