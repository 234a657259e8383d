package dev.twinwire.core.flow;

import dev.twinwire.core.inspect.Ledger;
import dev.twinwire.core.wire.MalformedException;

/** Both directions of one kind of credit, at one end of a connection. */
final class Credits {
  private final String name;

  /** What this end may still send, and the most that can ever be. */
  long available;

  private long ceiling;

  /** What the peer was granted. What is neither unused nor owed is held here. */
  long window;

  long unused;
  long owed;

  Credits(String name, long window) {
    this.name = name;
    this.window = window;
    unused = window;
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
    if (amount > unused) {
      throw new MalformedException("it sent more than its " + name + " credits allow");
    }
    unused -= amount;
  }

  void release(long amount) {
    owed += amount;
  }

  /** Accounts for credits that the peer has been sent. */
  void repay(long amount) {
    owed -= amount;
    unused += amount;
  }

  /** Widens the window by credits that are owed from now on, or narrows it by some that were. */
  void resize(long amount) {
    window += amount;
    owed += amount;
  }

  long held() {
    return window - unused - owed;
  }

  boolean owesHalf() {
    return 2 * owed >= window && owed > 0;
  }

  Ledger.Account account() {
    return new Ledger.Account(available, window, held(), owed);
  }
}
