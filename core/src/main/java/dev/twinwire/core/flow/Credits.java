package dev.twinwire.core.flow;

import dev.twinwire.core.inspect.Ledger;
import dev.twinwire.core.wire.MalformedException;

/** Both directions of one kind of credit, at one end of a connection. */
final class Credits {
  private final String name;

  /** What this end may still send, and the most that can ever be. */
  long available;

  private long ceiling;

  /** What the peer was granted: it can still use {@code window - held - owed}. */
  long window;

  long held;
  long owed;

  Credits(String name, long window) {
    this.name = name;
    this.window = window;
  }

  void open(long peerWindow, long ceiling) {
    this.available = peerWindow;
    this.ceiling = ceiling;
  }

  /** Takes credits back from the peer. */
  void replenish(long amount) {
    if (amount > ceiling - available) {
      throw new MalformedException("it returned " + name + " credits that it never had");
    }
    available += amount;
  }

  /** Accounts for something that has arrived. */
  void admit(long amount) {
    if (amount > unused()) {
      throw new MalformedException("it sent more than its " + name + " credits allow");
    }
    held += amount;
  }

  void release(long amount) {
    held -= amount;
    owed += amount;
  }

  long unused() {
    return window - held - owed;
  }

  boolean owesHalf() {
    return owed > 0 && 2 * owed >= window;
  }

  Ledger.Account account() {
    return new Ledger.Account(available, window, held, owed);
  }
}
