package dev.twinwire.sim;

import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Limits;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The limits and habits of a simulated device. Immutable. */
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

  /** Returns Linux's soft-RoCE driver as it was measured, lenient where the driver is. */
  public static Profile rxe() {
    return RXE;
  }

  /** Returns a large device that takes the harshest reading of every rule. */
  public static Profile strict() {
    return STRICT;
  }

  /** Returns a harsh device with limits so small that a few steps cross each of them. */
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
