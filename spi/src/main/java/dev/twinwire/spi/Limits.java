package dev.twinwire.spi;

import java.util.EnumSet;
import java.util.Set;

/** What a device can do. Immutable. */
public final class Limits {
  private final int maxQueueDepth;
  private final int maxSharedQueueDepth;
  private final int maxCompletionEntries;
  private final int maxScatter;
  private final int maxQueuePairs;
  private final int maxPrivateDataBytes;
  private final long maxRegionBytes;
  private final long maxMessageBytes;
  private final Set<Capability> capabilities;

  private Limits(Builder builder) {
    maxQueueDepth = builder.maxQueueDepth;
    maxSharedQueueDepth = builder.maxSharedQueueDepth;
    maxCompletionEntries = builder.maxCompletionEntries;
    maxScatter = builder.maxScatter;
    maxQueuePairs = builder.maxQueuePairs;
    maxPrivateDataBytes = builder.maxPrivateDataBytes;
    maxRegionBytes = builder.maxRegionBytes;
    maxMessageBytes = builder.maxMessageBytes;
    capabilities = EnumSet.copyOf(builder.capabilities);
  }

  /** Returns a builder that starts from a modest device with no capabilities. */
  public static Builder builder() {
    return new Builder();
  }

  /** Returns a builder that starts from these limits. */
  public Builder toBuilder() {
    Builder builder = new Builder();
    builder.maxQueueDepth = maxQueueDepth;
    builder.maxSharedQueueDepth = maxSharedQueueDepth;
    builder.maxCompletionEntries = maxCompletionEntries;
    builder.maxScatter = maxScatter;
    builder.maxQueuePairs = maxQueuePairs;
    builder.maxPrivateDataBytes = maxPrivateDataBytes;
    builder.maxRegionBytes = maxRegionBytes;
    builder.maxMessageBytes = maxMessageBytes;
    builder.capabilities.addAll(capabilities);
    return builder;
  }

  /** Returns the most requests in one send or receive queue. */
  public int maxQueueDepth() {
    return maxQueueDepth;
  }

  /** Returns the most requests in a shared receive queue. */
  public int maxSharedQueueDepth() {
    return maxSharedQueueDepth;
  }

  /** Returns the most entries in a completion queue. */
  public int maxCompletionEntries() {
    return maxCompletionEntries;
  }

  /** Returns the most scatter entries in any kind of request. */
  public int maxScatter() {
    return maxScatter;
  }

  /** Returns the most queue pairs. */
  public int maxQueuePairs() {
    return maxQueuePairs;
  }

  /** Returns the most private data that connect, accept and reject all carry. */
  public int maxPrivateDataBytes() {
    return maxPrivateDataBytes;
  }

  /** Returns the size of the largest region. */
  public long maxRegionBytes() {
    return maxRegionBytes;
  }

  /** Returns the most bytes that one request moves. */
  public long maxMessageBytes() {
    return maxMessageBytes;
  }

  /** Returns whether the device has a capability. */
  public boolean has(Capability capability) {
    return capabilities.contains(capability);
  }

  /** Collects limits, each of which is positive. */
  public static final class Builder {
    private int maxQueueDepth = 16;
    private int maxSharedQueueDepth = 16;
    private int maxCompletionEntries = 64;
    private int maxScatter = 1;
    private int maxQueuePairs = 16;
    private int maxPrivateDataBytes = 56;
    private long maxRegionBytes = 1L << 30;
    private long maxMessageBytes = 1L << 30;
    private final EnumSet<Capability> capabilities = EnumSet.noneOf(Capability.class);

    private Builder() {}

    /** Sets the most requests in one send or receive queue. */
    public Builder maxQueueDepth(int value) {
      requirePositive("maxQueueDepth", value);
      maxQueueDepth = value;
      return this;
    }

    /** Sets the most requests in a shared receive queue. */
    public Builder maxSharedQueueDepth(int value) {
      requirePositive("maxSharedQueueDepth", value);
      maxSharedQueueDepth = value;
      return this;
    }

    /** Sets the most entries in a completion queue. */
    public Builder maxCompletionEntries(int value) {
      requirePositive("maxCompletionEntries", value);
      maxCompletionEntries = value;
      return this;
    }

    /** Sets the most scatter entries in any kind of request. */
    public Builder maxScatter(int value) {
      requirePositive("maxScatter", value);
      maxScatter = value;
      return this;
    }

    /** Sets the most queue pairs. */
    public Builder maxQueuePairs(int value) {
      requirePositive("maxQueuePairs", value);
      maxQueuePairs = value;
      return this;
    }

    /** Sets the most private data that connect, accept and reject all carry. */
    public Builder maxPrivateDataBytes(int value) {
      requirePositive("maxPrivateDataBytes", value);
      maxPrivateDataBytes = value;
      return this;
    }

    /** Sets the size of the largest region. */
    public Builder maxRegionBytes(long value) {
      requirePositive("maxRegionBytes", value);
      maxRegionBytes = value;
      return this;
    }

    /** Sets the most bytes that one request moves. */
    public Builder maxMessageBytes(long value) {
      requirePositive("maxMessageBytes", value);
      maxMessageBytes = value;
      return this;
    }

    /** Says whether the device has a capability. */
    public Builder capability(Capability capability, boolean present) {
      if (present) {
        capabilities.add(capability);
      } else {
        capabilities.remove(capability);
      }
      return this;
    }

    /** Returns the limits. */
    public Limits build() {
      return new Limits(this);
    }

    private static void requirePositive(String name, long value) {
      if (value <= 0) {
        throw new IllegalArgumentException(name + " must be positive, not " + value);
      }
    }
  }
}
