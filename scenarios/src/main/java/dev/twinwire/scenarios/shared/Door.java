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

  Door(long openedAt) {
    this.openedAt = openedAt;
  }

  SharedListener listener() {
    return Objects.requireNonNull(listener);
  }
}
