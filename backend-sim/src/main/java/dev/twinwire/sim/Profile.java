package dev.twinwire.sim;

import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Limits;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The limits and quirks of a simulated device. Immutable.
 *
 * <p>{@link #rxe}, {@link #strict}, {@link #tiny} and {@link #nics} describe the built-in profiles.
 * There, QP means queue pair, CQ completion queue, MR memory region and SRQ shared receive queue.
 * Derive other profiles with {@link #withPinLimit}, {@link #without} and {@link #withLimits}. To
 * mix profiles in one cluster, use {@link Simulation#addNode(String, Profile)}.
 */
public final class Profile {
  private static final int SMALL_PAGE_BYTES = 4096;
  private static final int LARGE_PAGE_BYTES = 64 << 10;
  private static final String LARGE_PAGES = "-64k";

  private static final Profile RXE =
      new Profile(
          "rxe",
          Temper.RXE,
          allCapabilities()
              .maxQueueDepth(1 << 20)
              .maxSharedQueueDepth(1 << 20)
              .maxCompletionEntries(32_767)
              .maxScatter(27)
              .maxQueuePairs((1 << 20) - 16)
              .maxRegionBytes(Host.UNLIMITED)
              .maxMessageBytes(1L << 31)
              .build(),
          4096,
          512,
          Host.UNLIMITED);

  private static final Profile STRICT =
      new Profile(
          "strict",
          Temper.STRICT,
          allCapabilities()
              .maxQueueDepth(4096)
              .maxSharedQueueDepth(16_384)
              .maxCompletionEntries(1 << 20)
              .maxScatter(4)
              .maxQueuePairs(8192)
              .maxRegionBytes(256L << 20)
              .maxMessageBytes(256L << 20)
              .build(),
          4096,
          64,
          8L << 30);

  private static final Profile TINY =
      new Profile(
          "tiny",
          Temper.TINY,
          Limits.builder()
              .capability(Capability.ATOMICS, true)
              .maxQueueDepth(8)
              .maxSharedQueueDepth(8)
              .maxCompletionEntries(256)
              .maxScatter(1)
              .maxQueuePairs(16)
              .maxRegionBytes(16 << 10)
              .maxMessageBytes(16 << 10)
              .build(),
          256,
          0,
          512 << 10);

  private final String name;
  private final Temper temper;
  private final Limits limits;
  private final int mtu;
  private final int maxInlineBytes;
  private final long pinLimitBytes;

  Profile(
      String name, Temper temper, Limits limits, int mtu, int maxInlineBytes, long pinLimitBytes) {

    this.name = name;
    this.temper = temper;
    this.limits = limits;
    this.mtu = mtu;
    this.maxInlineBytes = maxInlineBytes;
    this.pinLimitBytes = pinLimitBytes;
  }

  private static Limits.Builder allCapabilities() {
    Limits.Builder builder = Limits.builder();
    for (Capability capability : Capability.values()) {
      builder.capability(capability, true);
    }
    return builder;
  }

  /**
   * Returns Linux's soft-RoCE driver as it was measured, lenient where the driver is.
   *
   * <p>Its limits are:
   *
   * <ul>
   *   <li>1,048,560 QPs, 1,048,576 requests in a queue, and 32,767 entries in a CQ. The size of a
   *       queue or CQ is rounded up to one less than a power of two.
   *   <li>27 scatter entries, 512 inline bytes, and an MTU of 4,096.
   *   <li>1 GiB in an MR, although the device advertises no limit.
   *   <li>No pin limit. It has every capability.
   * </ul>
   *
   * <p>Its main differences from {@link #strict} are:
   *
   * <ul>
   *   <li>A request frees its slot in the queue as soon as it is done.
   *   <li>A CQ that overruns loses completions, but works on. Losing a receive's completion fails
   *       its QP.
   *   <li>A closed QP's number is not reused, and an MR's lkey and rkey are equal.
   *   <li>A write never overtakes an earlier read.
   *   <li>The target of a bad request gets no event.
   *   <li>A bad memory window is refused when it is created or posted.
   *   <li>A window's rkey reaches the whole MR.
   *   <li>Binds and local errors take effect ahead of earlier work, and again on a retry.
   *   <li>When a QP fails, an SRQ receive that it had half filled is lost.
   * </ul>
   */
  public static Profile rxe() {
    return RXE;
  }

  /**
   * Returns a large device that takes the harshest reading of every rule.
   *
   * <p>Its limits are:
   *
   * <ul>
   *   <li>8,192 QPs, 4,096 requests in a queue, and 1,048,576 entries in a CQ.
   *   <li>4 scatter entries, 64 inline bytes, and an MTU of 4,096.
   *   <li>256 MiB in an MR or a message.
   *   <li>A pin limit of 8 GiB, against which queues count too. It has every capability.
   * </ul>
   *
   * <p>Its rules are:
   *
   * <ul>
   *   <li>A request keeps its slot in the queue until its own or a later completion is polled.
   *   <li>A CQ that overruns is dead, and its QPs fail.
   *   <li>A closed QP's number is reused at once, even while its completions are still queued.
   *   <li>An MR's lkey and rkey differ, and a memory window's rkey reaches only the window.
   *   <li>A write without a fence can change what an earlier read fetches.
   *   <li>The target of a bad request gets {@code QueuePairFailed}.
   *   <li>A bad window fails its bind. Binds and local errors wait for earlier work.
   *   <li>When a QP fails, an SRQ receive that it had half filled is flushed.
   *   <li>A mapped file cannot be registered for writing. The same holds on {@link #rxe}.
   * </ul>
   */
  public static Profile strict() {
    return STRICT;
  }

  /**
   * Returns a harsh device with limits so small that a few steps cross each of them.
   *
   * <ul>
   *   <li>16 QPs, 8 requests in a queue, and 256 entries in a CQ.
   *   <li>1 scatter entry, no inline bytes, and an MTU of 256.
   *   <li>16 KiB in an MR or a message.
   *   <li>A pin limit of 512 KiB. It has atomics, but no SRQs or memory windows.
   * </ul>
   *
   * <p>It follows the rules of {@link #strict}, except that a mapped file can be registered for
   * writing.
   */
  public static Profile tiny() {
    return TINY;
  }

  /** Returns {@code rxe}, {@code strict} and {@code tiny}. */
  public static List<Profile> all() {
    return List.of(RXE, STRICT, TINY);
  }

  /**
   * Returns {@code mlx5}, {@code bnxt}, {@code irdma}, {@code qedr} and {@code mana}: real NICs as
   * their drivers' sources describe them. None was measured.
   *
   * <p>The sources are rdma-core 65 and Linux 6.12. Each profile shows the device as the verbs
   * backend presents it. Where the source is silent, the profile follows the rules of {@link
   * #strict}. A limit that the firmware decides has a plausible value; {@link #limits()} gives them
   * all. Each profile has an MTU of 4,096 and no pin limit. If you set a pin limit, queues count
   * against it at the driver's sizes.
   *
   * <ul>
   *   <li>{@code mlx5} (NVIDIA ConnectX) has 30 scatter entries, 316 inline bytes and every
   *       capability. A freed key goes unchanged to the next MR.
   *   <li>{@code bnxt} (Broadcom NetXtreme) has 6 scatter entries, 96 inline bytes, atomics and
   *       SRQs. {@code LastReceiveReached} comes only half of the time. A flushed SRQ receive never
   *       completes. When retries run out, the device also reports an access error.
   *   <li>{@code irdma} (Intel E810) has 13 scatter entries, 101 inline bytes and no optional
   *       capability.
   *   <li>{@code qedr} (Marvell FastLinQ) has 4 scatter entries, 256 inline bytes, atomics and
   *       SRQs. A freed key goes unchanged to the next MR. {@code LastReceiveReached} never comes.
   *       A new QP gets the lowest free number, and a peer that still has that number's last
   *       connection rejects the new one.
   *   <li>{@code mana} (Azure MANA) has 15 scatter entries and no optional capability. It grants no
   *       inline bytes, because the driver ignores the inline flag. A failed QP refuses posts.
   * </ul>
   */
  public static List<Profile> nics() {
    return Nics.ALL;
  }

  /**
   * Returns the profile of this name, in any letter case: one of {@link #all} or {@link #nics}.
   * With {@code -64k} after any name but {@code tiny}, the host has pages of 64 KiB.
   *
   * @throws IllegalArgumentException if there is none
   */
  public static Profile named(String name) {
    List<Profile> known = Stream.concat(all().stream(), nics().stream()).toList();
    for (Profile each : known) {
      if (each.name.equalsIgnoreCase(name)) {
        return each;
      }
      if ((each.name + LARGE_PAGES).equalsIgnoreCase(name) && each.temper != Temper.TINY) {
        return new Profile(
            each.name + LARGE_PAGES,
            each.temper,
            each.limits,
            each.mtu,
            each.maxInlineBytes,
            each.pinLimitBytes);
      }
    }
    throw new IllegalArgumentException(
        "no profile \"%s\"; choose one of %s, and for 64 KiB pages add %s to any but tiny"
            .formatted(name, known, LARGE_PAGES));
  }

  /** Returns a copy with another pin limit, which may be {@link Host#UNLIMITED}. */
  public Profile withPinLimit(long bytes) {
    if (bytes < 0) {
      throw new IllegalArgumentException("a pin limit cannot be negative: " + bytes);
    }
    return new Profile(name, temper, limits, mtu, maxInlineBytes, bytes);
  }

  /** Returns a copy that lacks a capability. */
  public Profile without(Capability capability) {
    return withLimits(limits.toBuilder().capability(capability, false).build());
  }

  /** Returns a copy that advertises and enforces other limits. */
  public Profile withLimits(Limits newLimits) {
    Objects.requireNonNull(newLimits, "limits");
    return new Profile(name, temper, newLimits, mtu, maxInlineBytes, pinLimitBytes);
  }

  /** Returns the name, which copies keep. */
  public String name() {
    return name;
  }

  /** Returns what the device advertises. */
  public Limits limits() {
    return limits;
  }

  /** Returns the most bytes in one packet. */
  public int mtu() {
    return mtu;
  }

  /** Returns the most inline bytes that a queue pair is granted. */
  public int maxInlineBytes() {
    return maxInlineBytes;
  }

  /** Returns how many bytes a node may pin, or {@link Host#UNLIMITED}. */
  public long pinLimitBytes() {
    return pinLimitBytes;
  }

  int pageBytes() {
    return name.endsWith(LARGE_PAGES) ? LARGE_PAGE_BYTES : SMALL_PAGE_BYTES;
  }

  Temper temper() {
    return temper;
  }

  @Override
  public String toString() {
    return name;
  }
}
