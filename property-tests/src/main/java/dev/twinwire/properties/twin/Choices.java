package dev.twinwire.properties.twin;

import dev.twinwire.properties.twin.Log.Posted;
import dev.twinwire.spi.Opcode;
import java.util.List;
import java.util.Optional;

/**
 * Finds work whose outcome the rules leave to the device. Soft-RoCE is held to the twin's choice.
 * Any other device is spared such work, since the two could not go on from different outcomes.
 */
final class Choices {
  /** No device has smaller packets. */
  private static final int ONE_PACKET = 256;

  private Choices() {}

  /** Says why a device may differ over a send queue that holds this work, if it may. */
  static Optional<Allowance> in(List<Posted> queue, List<Keys> keys, boolean linkHasFailed) {
    if (hasLateLocalError(queue, keys)) {
      return Optional.of(Allowance.LATE_CHECK);
    }
    boolean mayRetry = linkHasFailed || queue.stream().anyMatch(Posted::needsReceive);
    boolean behindFence = false;
    for (int i = 0; i < queue.size(); i++) {
      Posted work = queue.get(i);
      Keys own = keys.get(work.side());
      Keys peer = keys.get(1 - work.side());
      behindFence |= work.request().isFenced();
      boolean bind = work.opcode() == Opcode.BIND;
      if ((work.isAtomic() && work.request().remoteAddress() % Long.BYTES != 0)
          || (bind && (i > 0 || linkHasFailed || !own.isFresh(work.request().window())))) {
        return Optional.of(Allowance.LATE_REFUSAL);
      }
      if (work.fetches() && !work.local().stream().allMatch(entry -> own.isSound(entry, true))) {
        return Optional.of(Allowance.LATE_CHECK);
      }
      if (work.request().hasImmediate() && !work.target().map(peer::isInFirstRegion).orElse(true)) {
        return Optional.of(Allowance.REFUSED_IMMEDIATE);
      }
      if ((mayRetry && behindFence && work.fetches())
          || work.target().map(peer::overreachesWindow).orElse(false)) {
        return Optional.of(Allowance.SOFT_ROCE_DEFECT);
      }
    }
    return Optional.empty();
  }

  /** Returns whether the queue meets data that it cannot read after earlier packets have left. */
  static boolean hasLateLocalError(List<Posted> queue, List<Keys> keys) {
    for (int i = 0; i < queue.size(); i++) {
      Posted work = queue.get(i);
      if (!work.fetches()
          && (i > 0 || work.request().totalLength() > ONE_PACKET)
          && !work.local().stream().allMatch(it -> keys.get(work.side()).isSound(it, false))) {
        return true;
      }
    }
    return false;
  }
}
