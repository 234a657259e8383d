package dev.twinwire.sim;

import dev.twinwire.spi.Limits;
import dev.twinwire.spi.Trait;
import dev.twinwire.spi.WorkStatus;
import java.util.EnumSet;
import java.util.Set;

/** Every point on which the profiles read the verbs rules differently, apart from their limits. */
enum Temper {
  RXE,
  STRICT,
  TINY,
  MLX5(Quirk.REUSES_KEYS),
  BNXT(
      Quirk.SOMETIMES_REPORTS_LAST_RECEIVE,
      Quirk.SWALLOWS_SHARED_FLUSHES,
      Quirk.BLAMES_ACCESS_FOR_SILENCE),
  IRDMA,
  QEDR(Quirk.NEVER_REPORTS_LAST_RECEIVE, Quirk.MEETS_STALE_CONNECTIONS, Quirk.REUSES_KEYS),
  MANA(Quirk.REFUSES_POSTS_IN_ERROR);

  @SuppressWarnings("ImmutableEnumChecker") // It cannot be modified.
  private final Set<Quirk> quirks;

  Temper(Quirk... quirks) {
    this.quirks = Set.of(quirks);
  }

  boolean has(Quirk quirk) {
    return quirks.contains(quirk);
  }

  /** Returns what the verbs backend says of this driver. */
  Set<Trait> traits() {
    Set<Trait> traits = EnumSet.of(Trait.ANSWERS_WITHOUT_HOST);
    if (has(Quirk.NEVER_REPORTS_LAST_RECEIVE) || has(Quirk.SOMETIMES_REPORTS_LAST_RECEIVE)) {
      traits.add(Trait.OMITS_LAST_RECEIVE_EVENT);
    }
    if (losesHalfFilledSharedReceives()) {
      traits.add(Trait.LOSES_SHARED_RECEIVES);
    }
    if (has(Quirk.REFUSES_POSTS_IN_ERROR)) {
      traits.add(Trait.REFUSES_POSTS_IN_ERROR);
    }
    return traits;
  }

  /** The driver's rings are a power of two long, with one entry unused. */
  int capacity(int asked) {
    return this == RXE ? (Integer.highestOneBit(asked) << 1) - 1 : asked;
  }

  /** The driver refuses large regions although it advertises no limit. */
  long largestRegion(Limits limits) {
    return this == RXE ? Math.min(1L << 30, limits.maxRegionBytes()) : limits.maxRegionBytes();
  }

  boolean pinsWritableFiles() {
    return this == TINY;
  }

  /** Whether work keeps its place until its own or a later completion is polled. */
  boolean holdsSlotsUntilPolled() {
    return this != RXE;
  }

  /** Whether unfenced work may change memory before an earlier read has fetched it. */
  boolean overtakesReads() {
    return this != RXE;
  }

  boolean reusesQueuePairNumbers() {
    return this != RXE;
  }

  boolean hasDistinctRemoteKeys() {
    return this != RXE;
  }

  /** Whether a completion queue works again once it has room. */
  boolean survivesOverrun() {
    return this == RXE;
  }

  /** Whether a bad window is refused when it is made or posted, and not by its bind. */
  boolean checksWindowsEarly() {
    return this == RXE;
  }

  /** Whether binds and local errors take effect before earlier work is answered: {@link Replay}. */
  boolean runsAhead() {
    return this == RXE;
  }

  /** Whether a scatter entry is checked whole, and not only where the bytes of a packet fall. */
  boolean checksWholeEntries() {
    return this != RXE;
  }

  /** Whether the side that disconnects gets the event too, once its peer has answered. */
  boolean confirmsDisconnects() {
    return this == RXE;
  }

  /** The driver never completes the shared receive that a failing queue pair was filling. */
  boolean losesHalfFilledSharedReceives() {
    return this == RXE || has(Quirk.SWALLOWS_SHARED_FLUSHES);
  }

  /** Returns how a receive ends that a refused write with an immediate has taken. */
  WorkStatus refusedWriteAtReceiver() {
    return this == RXE ? WorkStatus.REMOTE_ACCESS_ERROR : WorkStatus.FLUSHED;
  }

  boolean checksAtomicAlignmentAtPost() {
    return this == RXE;
  }

  /** Whether a queue pair that refuses a peer's request tells its own host. */
  boolean reportsResponderErrors() {
    return this != RXE;
  }

  /** The driver checks a request only against the bounds of the window's region. */
  boolean checksWindowBounds() {
    return this != RXE;
  }

  WorkStatus badReceiveKey() {
    return this == RXE ? WorkStatus.LOCAL_OPERATION_ERROR : WorkStatus.LOCAL_PROTECTION_ERROR;
  }

  WorkStatus tooLongAtReceiver() {
    return this == RXE ? WorkStatus.LOCAL_OPERATION_ERROR : WorkStatus.LOCAL_LENGTH_ERROR;
  }

  WorkStatus tooLongAtSender() {
    return this == RXE ? WorkStatus.REMOTE_OPERATION_ERROR : WorkStatus.REMOTE_INVALID_REQUEST;
  }
}
