package dev.twinwire.scenarios.harness;

import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Trait;
import java.util.Locale;
import java.util.function.Predicate;

/**
 * Something that a scenario cannot do without.
 *
 * @param reason why the scenario is skipped if the need is not met
 */
public record Need(Predicate<Survey> isMet, String reason) {
  /** Clock, threads and garbage collector are the JVM's own. */
  public static final Need REAL_HOST =
      new Need(
          survey -> !survey.simulated(), "needs a real backend: the simulator has no such host");

  /** The run was asked to include what is large or slow. */
  public static final Need ASKED_FOR =
      new Need(Survey::everything, "takes gigabytes of memory: name it, or give --all");

  /** The library has its endpoints share one receive queue. */
  public static final Need SHARED_RECEIVES =
      new Need(
          survey ->
              survey.limits().has(Capability.SHARED_RECEIVE_QUEUES)
                  && !survey.traits().contains(Trait.OMITS_LAST_RECEIVE_EVENT),
          "needs a device with shared receive queues that it drains");

  /** Returns the need for a device with a capability. */
  public static Need of(Capability capability) {
    return new Need(
        survey -> survey.limits().has(capability),
        "needs a device with " + capability.name().toLowerCase(Locale.ROOT).replace('_', ' '));
  }

  /** Returns the need to pin this many mebibytes. */
  public static Need pinnedMib(long mib) {
    return new Need(
        survey -> survey.pinLimitBytes() >= mib << 20,
        "needs to pin " + mib + " MiB: raise the limit with ulimit -l");
  }

  /** Returns the need for a device with this many queue pairs. */
  public static Need queuePairs(int count) {
    return new Need(
        survey -> survey.limits().maxQueuePairs() >= count,
        "needs a device with " + count + " queue pairs");
  }
}
