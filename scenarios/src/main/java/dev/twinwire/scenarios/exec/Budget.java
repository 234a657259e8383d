package dev.twinwire.scenarios.exec;

import dev.twinwire.Endpoint;
import dev.twinwire.Settings;
import dev.twinwire.core.inspect.Ledger;

/**
 * The rules by which one node shares out its room for unexpected messages, applied to the windows
 * that it has granted and the messages that departed peers have left.
 */
final class Budget {
  /** What a departed peer that has left messages counts beside them. */
  private static final int DEPARTED_WEIGHT = 8;

  /** A peer is greeted with a window of at most this part of the shared messages, and its own. */
  private static final int GREETING_PART = 32;

  private final ScriptNode node;
  private final Settings settings;

  Budget(ScriptNode node) {
    this.node = node;
    this.settings = node.settings;
  }

  /** Returns the window that every endpoint is sure of. */
  long assured() {
    return Math.min(settings.endpointUnexpectedMessages(), settings.maxUnexpectedMessages());
  }

  /** Returns what endpoints share beyond that; it is always enough for one of them. */
  long shared() {
    long shared = settings.sharedUnexpectedMessages();
    return Math.max(shared, settings.maxUnexpectedMessages() + shared / 2);
  }

  /** Returns what the windows of live peers have of the shared messages. */
  long granted() {
    long sum = 0;
    for (End end : node.ends) {
      sum += isLive(end) ? ledger(end).messages().window() - assured() : 0;
    }
    return sum;
  }

  /** Returns whether a peer that has this many messages here may be left with no credit. */
  boolean mayStop(End end, long messages) {
    return messages >= settings.maxUnexpectedMessages()
        || (messages >= ledger(end).messages().window() && granted() + left() >= shared());
  }

  /** Returns whether departed peers may have left too much for this many endpoints. */
  boolean mayBeTooFullFor(long endpoints, long vacancies) {
    long bytes = 0;
    long unseen = endpoints;
    for (End end : node.ends) {
      if (isLive(end)) {
        bytes += ledger(end).bytes().window() - settings.endpointUnexpectedBytes();
        unseen--;
      } else if (end.held > 0) {
        bytes += ledger(end).bytes().held();
      }
    }
    long greetings = unseen * (settings.sharedUnexpectedMessages() / GREETING_PART);
    return (left() > 0 && granted() + greetings + left() > shared() + vacancies * assured())
        || bytes
            > settings.sharedUnexpectedBytes() + vacancies * settings.endpointUnexpectedBytes();
  }

  /** Returns what departed peers count. */
  private long left() {
    long sum = 0;
    for (End end : node.ends) {
      sum += !isLive(end) && end.held > 0 ? end.held + DEPARTED_WEIGHT : 0;
    }
    return sum;
  }

  private Ledger ledger(End end) {
    return node.inspection().ledger(end.endpoint());
  }

  private static boolean isLive(End end) {
    return end.endpoint != null && !end.isIn(Endpoint.State.CLOSED);
  }
}
