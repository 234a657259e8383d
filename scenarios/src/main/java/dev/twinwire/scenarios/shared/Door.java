package dev.twinwire.scenarios.shared;

import static dev.twinwire.scenarios.threaded.Stage.NEVER;

import dev.twinwire.SharedListener;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A listener, and the connections that it has taken. */
final class Door {
  final long openedAt;

  /** Those that no accept has returned or passed over. */
  final Deque<End> arrivals = new ArrayDeque<>();

  final List<Request> accepts = new ArrayList<>();
  @Nullable SharedListener listener;
  long closedAt = NEVER;

  /** Whether it is unknown which of the arrivals have been dropped. */
  boolean uncertain;

  Door(long openedAt) {
    this.openedAt = openedAt;
  }

  /** Past the limit, the oldest connections that have ended make room. */
  void onArrival(End end) {
    arrivals.add(end);
    while (!uncertain && arrivals.size() > end.member.settings.maxEndpoints()) {
      End oldest = arrivals.stream().filter(each -> each.link.isTroubled()).findFirst().orElse(end);
      uncertain = !oldest.isGone() || accepts.stream().anyMatch(Request::isPending);
      if (!uncertain) {
        arrivals.remove(oldest);
      }
    }
  }

  SharedListener listener() {
    return Objects.requireNonNull(listener);
  }
}
