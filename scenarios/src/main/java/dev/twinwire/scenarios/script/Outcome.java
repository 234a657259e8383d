package dev.twinwire.scenarios.script;

import dev.twinwire.Status;
import dev.twinwire.core.settings.Words;
import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** What an {@code expect} step can ask of a request: a status, or that it has none. */
public enum Outcome {
  DONE,
  TRUNCATED,
  CANCELLED,
  TIMED_OUT,
  WITHDRAWN,
  CLOSED,
  PEER_CLOSED,
  PEER_FAILED,
  REFUSED,
  UNREACHABLE,
  REMOTE_ERROR,
  MEMORY_LOST,
  OVER_LIMIT,
  DEVICE_FAILED,
  /** It has not ended. */
  PENDING,
  /** It met back-pressure and was never started. */
  BUSY,
  /** A peek or a try to claim found no message. */
  NOTHING,
  // The reasons for which remote memory fails.
  FULL,
  DUPLICATE_TAG,
  UNKNOWN_TAG,
  SPACE_EXISTS,
  NO_SUCH_SPACE,
  SERVER_RESTARTED,
  IN_USE,
  FENCED,
  DISCONNECTED,
  IN_DOUBT;

  private static final Map<String, Outcome> BY_NAME =
      Arrays.stream(values()).collect(Collectors.toUnmodifiableMap(Words::of, outcome -> outcome));

  public static Outcome of(Status status) {
    return Objects.requireNonNull(BY_NAME.get(status.name()), status.name());
  }
}
