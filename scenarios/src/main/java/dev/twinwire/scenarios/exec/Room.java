package dev.twinwire.scenarios.exec;

import dev.twinwire.Settings;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Handler;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;

/**
 * The rules by which one node admits small calls, or large ones, applied to the calls that its
 * handlers have. They are written out here a second time, so that the library cannot move them.
 */
final class Room {
  private static final long LONGEST_SMALL_BYTES = 32 << 10;

  /** What a small call counts beside its body. */
  private static final long CALL_BYTES = 2 << 10;

  private static final long LENT_CALL_BYTES = 4 << 10;

  /** A peer whose small calls have less than this gets another, whatever the others have. */
  private static final long ASSURED_BYTES = 4 * CALL_BYTES;

  /** More than any script can use, and small enough for the sums. */
  private static final long MOST_BYTES = 1L << 50;

  private final ScriptNode node;
  private final boolean small;
  private final long dearest;
  private final long assured;
  private final long perPeer;
  private final long total;

  /** The space in which bodies pass those that wait. */
  private final long passing;

  private final long limit;

  /** Makes the room that this call's body needs. */
  Room(Request call) {
    node = call.end().other().node;
    small = isSmall(call);
    Settings settings = node.settings;
    long most = Math.min(settings.maxCallBytes(), MOST_BYTES);
    dearest = small ? LENT_CALL_BYTES + longestSmall(settings) : most;
    assured = small ? ASSURED_BYTES : 0;
    perPeer = small ? settings.maxOpenCalls() * dearest : most;
    total = small ? Math.max(perPeer, settings.sharedUnexpectedMessages() * 1024L) : 2 * perPeer;
    passing = small ? 0 : perPeer / 4;
    limit = total + (small ? settings.maxEndpoints() * (assured + dearest) : passing);
  }

  static boolean isSmall(Request call) {
    return call.size() <= longestSmall(call.end().other().node.settings);
  }

  /** Returns how many of an end's calls count against {@code maxOpenCalls}. */
  static long placesTaken(End end) {
    return end.openCalls.stream().filter(served -> !served.isCancelled()).count();
  }

  /** Returns what the open calls of all peers have, also of those that have gone. */
  long used() {
    return node.ends.stream().flatMapToLong(this::bodies).sum();
  }

  long limit() {
    return limit;
  }

  long usedBy(End end) {
    return bodies(end).sum();
  }

  /** A peer that has next to nothing may go over its part by one body. */
  long limitOfOnePeer() {
    return Math.max(perPeer, Math.max(perPeer / 4, assured) + dearest);
  }

  /** Returns whether a call that has arrived may be left waiting, with everything at rest. */
  boolean mayKeepWaiting(Request call) {
    End end = call.end().other();
    if (placesTaken(end) >= node.settings.maxOpenCalls()) {
      return true;
    }
    // Each waits behind the first of its kind.
    List<Request> firsts = mayBeFirst(end);
    return (firsts.isEmpty() ? List.of(call) : firsts)
        .stream().anyMatch(first -> mayLackRoom(end, first));
  }

  private boolean mayLackRoom(End end, Request first) {
    if (!small && isBoundToBeRefused(first)) {
      return false;
    }
    long held = usedBy(end);
    long wanted = claimed(_ -> true);
    if (held < assured) {
      return wanted > limit;
    }
    boolean withinPart = held + bytesOf(first) <= perPeer || held <= perPeer / 4;
    boolean passes = bytesOf(first) <= passing && claimed(bytes -> bytes <= passing) <= passing;
    return !withinPart || (wanted > total && !passes);
  }

  /** Adds up the open bodies and, as it may have its room already, each peer's next one. */
  private long claimed(LongPredicate which) {
    LongStream next =
        node.ends.stream()
            .filter(End::isOpen)
            .flatMapToLong(end ->
                mayBeFirst(end).stream()
                    .filter(call -> small || !isBoundToBeRefused(call))
                    .mapToLong(this::bytesOf)
                    .filter(which)
                    .max()
                    .stream());
    return LongStream.concat(node.ends.stream().flatMapToLong(this::bodies), next)
        .filter(which)
        .sum();
  }

  /** Nothing shows whether a call that its caller gave up has been refused yet. */
  private List<Request> mayBeFirst(End end) {
    List<Request> firsts = new ArrayList<>();
    for (Request call : end.unservedCalls) {
      if (isSmall(call) == small) {
        firsts.add(call);
        if (call.isPending() || !isBoundToBeRefused(call)) {
          break;
        }
      }
    }
    return firsts;
  }

  /** A cancel frees the room of a body, unless that is lent. */
  private LongStream bodies(End end) {
    return end.openCalls.stream()
        .filter(served -> isSmall(served.call) == small)
        .filter(served -> served.isLent() || !served.isCancelled())
        .mapToLong(served -> bytesOf(served.call));
  }

  private long bytesOf(Request call) {
    boolean lent =
        call.step.has(Field.LENT)
            && call.step.choice(Field.HANDLER, Handler.REPLY) != Handler.MISSING;
    return call.size() + (small ? (lent ? LENT_CALL_BYTES : CALL_BYTES) : 0);
  }

  private boolean isBoundToBeRefused(Request call) {
    return call.size() > node.settings.maxCallBytes()
        || call.step.choice(Field.HANDLER, Handler.REPLY) == Handler.MISSING;
  }

  private static long longestSmall(Settings settings) {
    return Math.min(LONGEST_SMALL_BYTES, settings.maxCallBytes() / 16);
  }
}
