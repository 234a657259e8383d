package dev.twinwire.core.flow;

import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.util.Chain;

/**
 * How many messages one peer may have here. Credits cannot be taken back, so the window starts
 * small and widens from the worker's budget when the peer has used it up. While the budget is
 * short, it narrows again by each message that is consumed.
 *
 * <p>A peer may refuse to have more credits at a time than it was greeted with. Its window widens
 * all the same, and it is told in instalments, as it uses them.
 */
final class MessageWindow {
  final Credits credits;

  private final ReceiveBudget budget;
  private final SharedCredits shared;
  private final Counters counters;
  private final Runnable onWidened;
  private final Chain.Link<MessageWindow> link = new Chain.Link<>(this);

  /** The most credits that the peer takes at a time. */
  private long instalment;

  private long share;
  private boolean departed;

  MessageWindow(int first, ReceiveBudget budget, Counters counters, Runnable onWidened) {
    this.budget = budget;
    this.counters = counters;
    this.onWidened = onWidened;
    shared = budget.messages;
    credits = new Credits("message", first);
    instalment = first;
    share = shared.take(first - shared.assured);
  }

  /** Notes that the peer takes any number of credits. */
  void liftInstalments() {
    instalment = Integer.MAX_VALUE;
  }

  long share() {
    return share;
  }

  void admit() {
    credits.admit(1);
    if (credits.unused == 0) {
      widenIfUsedUp();
    }
  }

  void release() {
    credits.release(1);
    if (departed) {
      setShare(credits.held() == 0 ? 0 : share - 1);
    } else if (share > 0 && shared.surplus() == 0) {
      counters.hit(Probe.MESSAGE_WINDOW_NARROWED);
      credits.resize(-1);
      if (isStuck() && !link.isLinked()) {
        budget.starved.add(link);
      }
      setShare(share - 1);
    }
  }

  /** Returns the credits that the next packet can carry. */
  long returnable() {
    return Math.min(credits.owed, instalment - credits.unused);
  }

  /** Returns whether they are worth a packet of their own. */
  boolean mustReturn() {
    return credits.owed > 0
        && (2 * returnable() >= Math.min(credits.window, instalment) || credits.unused == 0);
  }

  /** Gives back all but what it holds, for which the budget answers from now on. */
  void depart() {
    departed = true;
    link.unlink();
    setShare(credits.held() == 0 ? 0 : credits.held() + ReceiveBudget.DEPARTED_WEIGHT);
  }

  void widenIfUsedUp() {
    long room = budget.mostMessages - credits.window;
    boolean stuck = isStuck();
    if (room == 0 || credits.unused > 0 || (!stuck && credits.window >= instalment)) {
      return;
    }
    long wanted = Math.min(credits.window, shared.surplus());
    if (stuck) {
      wanted = Math.max(wanted, Math.max(shared.assured, credits.window / 8));
    }
    long more = shared.take(Math.min(wanted, room));
    if (more > 0) {
      counters.hit(Probe.MESSAGE_WINDOW_WIDENED);
      share += more;
      credits.resize(more);
      onWidened.run();
    } else if (stuck && !link.isLinked()) {
      counters.hit(Probe.MESSAGE_BUDGET_SPENT);
      budget.starved.add(link);
    }
  }

  /** Returns whether the peer can send nothing until a message is consumed or the window widens. */
  boolean isStuck() {
    return credits.held() == credits.window;
  }

  private void setShare(long next) {
    long freed = share - next;
    share = next;
    budget.giveBackMessages(freed);
  }
}
