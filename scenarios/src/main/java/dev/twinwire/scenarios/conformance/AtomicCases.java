package dev.twinwire.scenarios.conformance;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.lang.foreign.ValueLayout;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** Compare-and-swap and fetch-and-add. */
final class AtomicCases {
  /** Reads differently in the other byte order. */
  private static final long VALUE = 0x0102_0304_0506_07FFL;

  private AtomicCases() {}

  @Rule("Fetch-and-add returns the old value and carries across bytes, in the host's byte order.")
  static void atomicAdds(End a, End b) {
    Buffer word = word(b.side(), VALUE);
    Buffer old = a.zeros(8);
    a.complete(old.fetchAndAdd(1, word, 3));
    Check.equal("old value", VALUE, old.word());
    Check.equal("sum", VALUE + 3, word.word());
    word.slice(8, 8).expectZeros();
    b.expectNoCompletion();
  }

  @Rule("Fetch-and-add wraps at 64 bits, so it also subtracts.")
  static void atomicAddWraps(End a, End b) {
    Buffer word = word(b.side(), 2);
    a.complete(a.zeros(8).fetchAndAdd(1, word, -3));
    Check.equal("sum", -1, word.word());
    word.slice(8, 8).expectZeros();
  }

  @Rule("Compare-and-swap stores if all 64 bits match, and returns the old value either way.")
  static void atomicSwaps(End a, End b) {
    Buffer word = word(b.side(), VALUE);
    Buffer old = a.zeros(8);
    a.complete(old.compareAndSwap(1, word, VALUE ^ Long.MIN_VALUE, 5));
    Check.equal("old value after a mismatch", VALUE, old.word());
    Check.equal("value after a mismatch", VALUE, word.word());
    a.complete(old.fill(new byte[8]).compareAndSwap(2, word, VALUE, ~VALUE));
    Check.equal("old value after a match", VALUE, old.word());
    Check.equal("value after a match", ~VALUE, word.word());
  }

  @Rule("Additions from two connections each see a different value, and none is lost.")
  static void atomicFromTwoConnections(End a, End b) {
    Buffer word = word(b.side(), 0);
    End second = a.side().end();
    a.rig().connect(second, b.side().end());
    int count = a.side().depth();
    Map<End, Buffer> results = new LinkedHashMap<>();
    results.put(a, a.zeros(8 * count));
    results.put(second, a.zeros(8 * count));
    results.forEach((end, old) ->
        end.post(Requests.numbered(count, i -> old.slice(8 * i, 8).fetchAndAdd(i, word, 1))));
    Set<Long> seen = new HashSet<>();
    results.forEach((end, old) -> {
      for (int i = 0; i < count; i++) {
        end.sent(i);
        Check.that(seen.add(old.slice(8 * i, 8).word()), "two additions saw the same value");
      }
    });
    Check.equal("sum", 2L * count, word.word());
  }

  @Rule("A fenced write carries what an earlier atomic fetched.")
  static void atomicThenFence(End a, End b) {
    Buffer word = word(b.side(), VALUE);
    Buffer old = a.zeros(8);
    Buffer target = b.zeros(8);
    a.post(old.fetchAndAdd(1, word, 1), old.writeTo(2, target).fenced());
    a.sent(1);
    a.sent(2);
    Check.equal("the value written", VALUE, target.word());
  }

  @Rule("An atomic needs the remote atomic right.")
  static void atomicWithoutRight(End a, End b) {
    a.side().require(Capability.ATOMICS);
    Buffer word = b.zeros(8);
    AccessCases.expectRefused(a, b, a.zeros(8).fetchAndAdd(1, word, 1));
    word.expectZeros();
  }

  @Rule("A misaligned atomic is refused, at the post or by the peer, and changes nothing.")
  static String atomicMisaligned(End a, End b) {
    Buffer word = word(b.side(), 0);
    WorkRequest request = a.zeros(8).fetchAndAdd(1, word.shifted(4), 1);
    String outcome =
        Check.isRefused(() -> a.post(request), TransportException.Reason.INVALID)
            ? "INVALID at the post"
            : Check.oneOf(
                a.sends().next(1).status(),
                WorkStatus.REMOTE_INVALID_REQUEST,
                WorkStatus.REMOTE_ACCESS_ERROR);
    word.expectZeros();
    return outcome;
  }

  @Rule("An atomic with room for fewer than 8 bytes fails, and writes nothing past that room.")
  static void atomicShortResult(End a, End b) {
    Buffer old = a.zeros(8);
    WorkRequest request = old.slice(0, 4).fetchAndAdd(1, word(b.side(), -1), 1);
    if (!Check.isRefused(() -> a.post(request), TransportException.Reason.INVALID)) {
      Check.that(a.sends().next(1).status() != WorkStatus.SUCCESS, "the atomic succeeded");
    }
    old.slice(4, 4).expectZeros();
  }

  /** Returns 16 bytes open to atomics: this value, then zeros. */
  static Buffer word(Side side, long value) {
    side.require(Capability.ATOMICS);
    Buffer word = side.restricted(16, Access.LOCAL_WRITE, Access.REMOTE_ATOMIC);
    word.memory().set(ValueLayout.JAVA_LONG, 0, value);
    return word;
  }
}
