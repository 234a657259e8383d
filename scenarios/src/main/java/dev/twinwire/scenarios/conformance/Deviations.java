package dev.twinwire.scenarios.conformance;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/**
 * What each known device does where the verbs rules leave a choice. The Linux driver and the
 * simulator's profile of it share one column, so neither can drift from the other unnoticed.
 *
 * <p>The {@code rxe} column was measured on Linux 6.12. If another release of the driver differs,
 * the case fails and says that the outcome is legal but not the one listed.
 */
final class Deviations {
  /** The known devices. */
  enum Column {
    RXE,
    STRICT,
    TINY,
    TCP;

    String title() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** One case: what it observes, and its outcome on each known device. */
  record Row(String name, String observed, String rxe, String strict, String tiny, String tcp) {
    String outcome(Column column) {
      return switch (column) {
        case RXE -> rxe;
        case STRICT -> strict;
        case TINY -> tiny;
        case TCP -> tcp;
      };
    }
  }

  private static final String DEFECT = "defect: ";
  private static final String TOO_LONG = "REMOTE_INVALID_REQUEST, LOCAL_LENGTH_ERROR";
  private static final String NOT_WRITABLE = "REMOTE_OPERATION_ERROR, LOCAL_PROTECTION_ERROR";
  private static final String BAD_KEY = "LOCAL_PROTECTION_ERROR";
  private static final String LATER = "when a receive comes";
  private static final String OLD_BYTES = "sends the old bytes";

  static final List<Row> TABLE =
      List.of(
          new Row(
              "device-limits",
              "most scatter entries and inline bytes",
              "27, 512",
              "4, 64",
              "1, 0",
              "16, 256"),
          new Row(
              "register-huge-region",
              "a region just over 1 GiB",
              "NO_RESOURCES",
              "NO_RESOURCES",
              "skipped",
              "NO_RESOURCES"),
          new Row(
              "register-writable-file",
              "write access to a mapped file on disk",
              "BAD_MEMORY",
              "BAD_MEMORY",
              "accepted",
              "accepted"),
          new Row(
              "region-outlives-pages",
              "a send after the pages were unmapped",
              OLD_BYTES,
              OLD_BYTES,
              OLD_BYTES,
              BAD_KEY),
          new Row(
              "connect-private-data",
              "5 bytes of private data",
              "padded to 56",
              "padded to 56",
              "padded to 56",
              "not padded"),
          new Row(
              "access-wrong-key",
              "what the target of a bad write is told",
              "no event",
              "QueuePairFailed",
              "QueuePairFailed",
              "QueuePairFailed"),
          new Row(
              "access-wrong-local-key",
              "a send with a wrong local key",
              "FLUSHED",
              BAD_KEY,
              BAD_KEY,
              BAD_KEY),
          new Row(
              "access-receive-without-right",
              "sender and receiver, if the receive is not writable",
              "REMOTE_OPERATION_ERROR, LOCAL_OPERATION_ERROR",
              NOT_WRITABLE,
              NOT_WRITABLE,
              NOT_WRITABLE),
          new Row(
              "error-send-too-long",
              "sender and receiver, if the receive is too short",
              "REMOTE_OPERATION_ERROR, LOCAL_OPERATION_ERROR",
              TOO_LONG,
              TOO_LONG,
              TOO_LONG),
          new Row(
              "atomic-misaligned",
              "a misaligned atomic",
              "INVALID at the post",
              "REMOTE_INVALID_REQUEST",
              "REMOTE_INVALID_REQUEST",
              "INVALID at the post"),
          new Row(
              "queue-send-depth",
              "requests that a send queue takes",
              "31 for 16",
              "as asked",
              "as asked",
              "as asked"),
          new Row(
              "queue-receive-depth",
              "requests that a receive queue takes",
              "31 for 16",
              "as asked",
              "as asked",
              "as asked"),
          new Row(
              "queue-only-unsignaled",
              "100 unsignaled writes, none signaled",
              "all accepted",
              "the queue fills",
              "the queue fills",
              "all accepted"),
          new Row(
              "completions-overrun-by-sends",
              "an unpolled completion queue of 4, and its queue pair",
              "holds 7, stays up",
              "holds 4, fails",
              "holds 4, fails",
              "holds 4, stays up"),
          new Row(
              "completions-overrun-by-receives",
              "the same, on the receiving side",
              "holds 7, fails",
              "holds 4, fails",
              "holds 4, fails",
              "holds 4, stays up"),
          new Row(
              "register-read-only-for-windows",
              "a read-only file, with the right to bind windows",
              "BAD_MEMORY",
              "BAD_MEMORY",
              "skipped",
              "accepted"),
          new Row(
              "disconnect-by-connector",
              "what the caller of a disconnect is told",
              "Disconnected",
              "no event",
              "no event",
              "Disconnected"),
          new Row(
              "access-receive-past-end",
              "a short message, if its receive ends past the region",
              "SUCCESS",
              BAD_KEY,
              BAD_KEY,
              BAD_KEY),
          new Row(
              "retry-before-local-error",
              "when a wrong local key behind a waiting send counts",
              "at once",
              "in its turn",
              "in its turn",
              "in its turn"),
          new Row(
              "retry-from-closed-region",
              "when a waiting send misses its closed region",
              "at once",
              LATER,
              LATER,
              "at once"),
          new Row(
              "shared-meets-refused-immediate",
              "the receive, after a short and a long refused write with an immediate",
              "REMOTE_ACCESS_ERROR, stays posted",
              "FLUSHED, stays posted",
              "skipped",
              "stays posted, stays posted"),
          new Row(
              "window-empty",
              "how a bad window is refused",
              "INVALID",
              "BIND_ERROR",
              "skipped",
              "BIND_ERROR"),
          new Row(
              "window-bound-once",
              "how a second bind is refused",
              "INVALID",
              "BIND_ERROR",
              "skipped",
              "BIND_ERROR"),
          new Row(
              "window-bind-flushed",
              "closing the region of a flushed bind",
              "BUSY",
              "closes",
              "skipped",
              "closes"),
          new Row(
              "retry-before-bind",
              "a bind behind a send that is sent again",
              defect("the queue pair fails"),
              "succeeds",
              "skipped",
              "succeeds"),
          new Row(
              "retry-of-fence",
              "a fenced send that is sent again, with a read behind it",
              defect("hangs"),
              "succeeds",
              "succeeds",
              "succeeds"),
          new Row(
              "shared-half-filled",
              "a half-filled shared receive, when its queue pair fails",
              defect("lost"),
              "FLUSHED",
              "skipped",
              "stays posted"),
          new Row(
              "error-at-target-flushes-later",
              "a receive posted after refusing a write",
              defect("stays posted"),
              "flushed",
              "flushed",
              "flushed"),
          new Row(
              "window-bounds",
              "a write past a window, within its region",
              defect("succeeds"),
              "REMOTE_ACCESS_ERROR",
              "skipped",
              "REMOTE_ACCESS_ERROR"));

  /** Where the profile of a NIC shows another outcome than {@code strict}, whose column it has. */
  static final Map<String, Map<String, String>> NICS =
      Map.of(
          "mlx5", Map.of("device-limits", "30, 316", "register-huge-region", "accepted"),
          "bnxt",
              Map.of(
                  "device-limits",
                  "6, 96",
                  "register-huge-region",
                  "accepted",
                  "shared-half-filled",
                  defect("lost"),
                  "shared-meets-refused-immediate",
                  defect("lost, stays posted")),
          "irdma", Map.of("device-limits", "13, 101", "register-huge-region", "accepted"),
          "qedr", Map.of("device-limits", "4, 256", "register-huge-region", "accepted"),
          "mana", Map.of("device-limits", "15, 0", "register-huge-region", "accepted"));

  private Deviations() {}

  /** Marks an outcome that breaks the rules, and so passes only where the table lists it. */
  static String defect(String outcome) {
    return DEFECT + outcome;
  }

  /** Fails unless a device may show this outcome: a known one its own, any other a legal one. */
  static void check(String caseName, Optional<String> device, String outcome) {
    Row row = TABLE.stream().filter(each -> each.name().equals(caseName)).findFirst().orElseThrow();
    Optional<String> listed = device.map(name -> outcomeOn(name, row));
    if (listed.equals(Optional.of(outcome))) {
      return;
    }
    Check.that(!outcome.startsWith(DEFECT), row.observed() + ": " + outcome);
    listed.ifPresent(expected -> {
      throw new AssertionError(
          "'%s' is legal, but the table of deviations has '%s' for %s"
              .formatted(outcome, expected, device.orElseThrow()));
    });
  }

  private static String outcomeOn(String device, Row row) {
    Map<String, String> own = NICS.get(device);
    return own == null
        ? row.outcome(Column.valueOf(device.toUpperCase(Locale.ROOT)))
        : own.getOrDefault(row.name(), row.strict());
  }
}
