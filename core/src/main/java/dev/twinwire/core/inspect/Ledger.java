package dev.twinwire.core.inspect;

/**
 * One end's flow-control accounts. What one end may still send, plus what the other holds and owes,
 * never exceeds the other's window, and equals it when nothing is in flight.
 */
public record Ledger(Account packets, Account messages, Account bytes) {
  /**
   * One kind of credit.
   *
   * @param available what this end may still send
   * @param window what this end has granted its peer in all
   * @param held how much of that is taken up by what has arrived and waits here
   * @param owed how much is free again and not yet returned
   */
  public record Account(long available, long window, long held, long owed) {}
}
