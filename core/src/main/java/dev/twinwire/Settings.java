package dev.twinwire;

import dev.twinwire.core.settings.DeviceSpec;
import dev.twinwire.core.settings.Loader;
import java.net.InetAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The settings of a context and its workers. Immutable. Peers need not agree on any of them. */
public final class Settings {
  private static final int KIB = 1024;
  private static final int MIB = 1024 * KIB;
  private static final long GIB = 1024L * MIB;

  /** A private copy that is never changed. */
  private final Builder values;

  private Settings(Builder values) {
    this.values = values;
  }

  /** Returns the defaults. */
  public static Settings defaults() {
    return builder().build();
  }

  /** Returns a builder that starts from the defaults. */
  public static Builder builder() {
    return new Builder();
  }

  /** Returns a builder that starts from these settings. */
  public Builder toBuilder() {
    return new Builder(values);
  }

  /**
   * Returns the backend's name, or several with commas between them, best first. {@code best} means
   * {@code shm,verbs,tcp}. Of several, those that cannot start on this host are left out, and each
   * connection takes the first that its peer has too.
   *
   * <p>The default, {@code auto}, takes one: {@code verbs} if it works here and the address is not
   * the wildcard, else {@code tcp}.
   */
  public String backend() {
    return values.backend;
  }

  /**
   * Returns the local address, which may be the wildcard. The default, null, is that of the {@link
   * #device}; else the first active RDMA device's, if the worker uses one; else loopback.
   */
  public @Nullable InetAddress address() {
    return values.address;
  }

  /**
   * Returns what chooses the local address on any host: an RDMA device ({@code mlx5_0}, or {@code
   * mlx5_0:2} for a port), an interface ({@code eth0}) or a subnet ({@code 10.0.0.0/24}). Of
   * several, with commas between them, the first that this host has counts. Default: null.
   */
  public @Nullable String device() {
    return values.device;
  }

  /**
   * Returns the IP type-of-service byte (four times the DSCP, plus ECN) of the RDMA connections
   * that a worker makes, in both directions. The default, 0, leaves it to the host.
   */
  public int trafficClass() {
    return values.trafficClass;
  }

  /**
   * Returns the most bytes that all workers of a context pin together; the host's limit applies
   * too. Default: 8 GiB.
   */
  public long pinLimitBytes() {
    return values.pinLimitBytes;
  }

  /**
   * Returns the size at which memory is split into several regions; the device's limit applies too.
   * Default: 256 MiB.
   */
  public long maxRegionBytes() {
    return values.maxRegionBytes;
  }

  /**
   * Returns the most bytes in a worker's registration cache, which also keeps to half of the pin
   * limit. Default: 4 GiB.
   */
  public long cacheBytes() {
    return values.cacheBytes;
  }

  /** Returns the most entries in a worker's registration cache. Default: 16,384. */
  public int cacheEntries() {
    return values.cacheEntries;
  }

  /**
   * Returns whether receives and reads land directly in users' arenas. Closing such an arena under
   * a transfer then lets the device overwrite its next owner. Default: false.
   */
  public boolean zeroCopyReceives() {
    return values.zeroCopyReceives;
  }

  /**
   * Returns whether registrations of raw addresses and direct byte buffers are cached. Their frees
   * are invisible, so each needs {@link Worker#invalidate} first. Default: false.
   */
  public boolean cacheRawMemory() {
    return values.cacheRawMemory;
  }

  /**
   * Returns whether a sender gets a key to exactly the receive's range, revoked when it ends, in
   * place of a key to a whole slab or cached region. Default: false.
   */
  public boolean isolation() {
    return values.isolation;
  }

  /** Returns the size of a receive buffer, and so of the largest packet. Default: 8 KiB. */
  public int packetBytes() {
    return values.packetBytes;
  }

  /** Returns how many packets a peer may have in flight to an endpoint. Default: 32. */
  public int packetWindow() {
    return values.packetWindow;
  }

  /**
   * Returns how many receive buffers a worker's endpoints share, where the device can. Above 64
   * endpoints it grows to two for each, up to 16 MiB or a quarter of the pin limit. Default: 128.
   */
  public int sharedReceiveBuffers() {
    return values.sharedReceiveBuffers;
  }

  /**
   * Returns the length of the largest message that is sent without waiting for its receive.
   * Default: 32 KiB.
   */
  public int eagerBytes() {
    return values.eagerBytes;
  }

  /** Returns the most bytes that one work request moves without a copy. Default: 1 MiB. */
  public int chunkBytes() {
    return values.chunkBytes;
  }

  /** Returns whether messages that queue up behind others share a packet. Default: true. */
  public boolean coalescing() {
    return values.coalescing;
  }

  /**
   * Returns how many messages and calls from one endpoint may wait for a receive before its sender
   * waits. With many busy peers, {@link #sharedUnexpectedMessages} can hold it to fewer. Default:
   * 4,096.
   */
  public int maxUnexpectedMessages() {
    return values.maxUnexpectedMessages;
  }

  /**
   * Returns how many such messages every endpoint may hold, whatever the others do. Default: 16.
   */
  public int endpointUnexpectedMessages() {
    return values.endpointUnexpectedMessages;
  }

  /**
   * Returns how many further messages a worker holds, for its busy endpoints and for peers that
   * have gone. It is raised as far as one peer needs to reach {@link #maxUnexpectedMessages}. It
   * also bounds the small calls that are open: they share 1 KiB for each. Default: 32,768.
   */
  public int sharedUnexpectedMessages() {
    return values.sharedUnexpectedMessages;
  }

  /** Returns the payload bytes of such messages that every endpoint may hold. Default: 8 KiB. */
  public int endpointUnexpectedBytes() {
    return values.endpointUnexpectedBytes;
  }

  /**
   * Returns the further payload bytes that a worker shares out among its busy endpoints. Default: 4
   * MiB.
   */
  public int sharedUnexpectedBytes() {
    return values.sharedUnexpectedBytes;
  }

  /** Returns the most endpoints of a worker; the device's limits apply too. Default: 2,048. */
  public int maxEndpoints() {
    return values.maxEndpoints;
  }

  /**
   * Returns how many requests a worker takes before it answers {@link Worker#BUSY}. Default:
   * 262,144.
   */
  public int maxRequests() {
    return values.maxRequests;
  }

  /**
   * Returns how many sends, calls, flushes and one-sided operations one endpoint takes before it
   * answers {@link Worker#BUSY}. Default: 65,536.
   */
  public int maxQueuedSends() {
    return values.maxQueuedSends;
  }

  /**
   * Returns the length of the largest call or reply that a worker allocates memory for. One peer's
   * open calls share about this much, and all peers' calls 2.25 times it; so do the replies that
   * are arriving. Default: 64 MiB.
   */
  public long maxCallBytes() {
    return values.maxCallBytes;
  }

  /**
   * Returns how many calls from one endpoint are being served at once; the others wait. Default:
   * 64.
   */
  public int maxOpenCalls() {
    return values.maxOpenCalls;
  }

  /**
   * Returns how many unread bytes of one stream a worker takes in before the writer waits. Small
   * writes may add 64 KiB, and a reader that waits is sent its next bytes at any limit. Default: 4
   * MiB.
   */
  public int streamBufferBytes() {
    return values.streamBufferBytes;
  }

  /**
   * Returns how many such bytes a worker takes in for all its streams, those of peers that have
   * gone included. Default: 64 MiB.
   */
  public long sharedStreamBytes() {
    return values.sharedStreamBytes;
  }

  /** Returns how long a handshake may take, on either side. Default: 10 s. */
  public Duration connectTimeout() {
    return values.connectTimeout;
  }

  /** Returns how often a silent peer is probed. Default: 1 s. */
  public Duration keepaliveInterval() {
    return values.keepaliveInterval;
  }

  /**
   * Returns how long a probe may go unanswered. A dead peer is noticed within this plus twice the
   * keepalive interval. An RDMA device gives up on a broken link by itself, after about 4 s with
   * the default and 30 s at most. Default: 10 s.
   */
  public Duration peerTimeout() {
    return values.peerTimeout;
  }

  /**
   * Returns how long a cancel or deadline waits for the peer before it fails the endpoint. Default:
   * 5 s.
   */
  public Duration cancelGrace() {
    return values.cancelGrace;
  }

  /** Returns how long a graceful close may take before it is forced. Default: 10 s. */
  public Duration closeTimeout() {
    return values.closeTimeout;
  }

  /**
   * Returns how long a waiting thread polls before it sleeps. A shared worker pauses that while the
   * cores are busy, and nobody polls on a host with one core or on the simulator. The default,
   * null, is the host's 50 µs.
   */
  public @Nullable Duration spinTime() {
    return values.spinTime;
  }

  /** Collects settings. A value out of range throws {@link IllegalArgumentException} at once. */
  public static final class Builder {
    private String backend = "auto";
    private @Nullable InetAddress address;
    private @Nullable String device;
    private int trafficClass;
    private long pinLimitBytes = 8 * GIB;
    private long maxRegionBytes = 256 * MIB;
    private long cacheBytes = 4 * GIB;
    private int cacheEntries = 16_384;
    private boolean zeroCopyReceives;
    private boolean cacheRawMemory;
    private boolean isolation;
    private int packetBytes = 8 * KIB;
    private int packetWindow = 32;
    private int sharedReceiveBuffers = 128;
    private int eagerBytes = 32 * KIB;
    private int chunkBytes = MIB;
    private boolean coalescing = true;
    private int maxUnexpectedMessages = 4096;
    private int endpointUnexpectedMessages = 16;
    private int sharedUnexpectedMessages = 1 << 15;
    private int endpointUnexpectedBytes = 8 * KIB;
    private int sharedUnexpectedBytes = 4 * MIB;
    private int maxEndpoints = 2048;
    private int maxRequests = 1 << 18;
    private int maxQueuedSends = 1 << 16;
    private long maxCallBytes = 64 * MIB;
    private int maxOpenCalls = 64;
    private int streamBufferBytes = 4 << 20;
    private long sharedStreamBytes = 64 * MIB;
    private Duration connectTimeout = Duration.ofSeconds(10);
    private Duration keepaliveInterval = Duration.ofSeconds(1);
    private Duration peerTimeout = Duration.ofSeconds(10);
    private Duration cancelGrace = Duration.ofSeconds(5);
    private Duration closeTimeout = Duration.ofSeconds(10);
    private @Nullable Duration spinTime;

    private Builder() {}

    private Builder(Builder from) {
      copy(from);
    }

    private void copy(Builder from) {
      backend = from.backend;
      address = from.address;
      device = from.device;
      trafficClass = from.trafficClass;
      pinLimitBytes = from.pinLimitBytes;
      maxRegionBytes = from.maxRegionBytes;
      cacheBytes = from.cacheBytes;
      cacheEntries = from.cacheEntries;
      zeroCopyReceives = from.zeroCopyReceives;
      cacheRawMemory = from.cacheRawMemory;
      isolation = from.isolation;
      packetBytes = from.packetBytes;
      packetWindow = from.packetWindow;
      sharedReceiveBuffers = from.sharedReceiveBuffers;
      eagerBytes = from.eagerBytes;
      chunkBytes = from.chunkBytes;
      coalescing = from.coalescing;
      maxUnexpectedMessages = from.maxUnexpectedMessages;
      endpointUnexpectedMessages = from.endpointUnexpectedMessages;
      sharedUnexpectedMessages = from.sharedUnexpectedMessages;
      endpointUnexpectedBytes = from.endpointUnexpectedBytes;
      sharedUnexpectedBytes = from.sharedUnexpectedBytes;
      maxEndpoints = from.maxEndpoints;
      maxRequests = from.maxRequests;
      maxQueuedSends = from.maxQueuedSends;
      maxCallBytes = from.maxCallBytes;
      maxOpenCalls = from.maxOpenCalls;
      streamBufferBytes = from.streamBufferBytes;
      sharedStreamBytes = from.sharedStreamBytes;
      connectTimeout = from.connectTimeout;
      keepaliveInterval = from.keepaliveInterval;
      peerTimeout = from.peerTimeout;
      cancelGrace = from.cancelGrace;
      closeTimeout = from.closeTimeout;
      spinTime = from.spinTime;
    }

    /** Sets {@link Settings#backend}. */
    public Builder backend(String value) {
      backend = Objects.requireNonNull(value, "backend");
      return this;
    }

    /** Sets {@link Settings#address}. */
    public Builder address(@Nullable InetAddress value) {
      address = value;
      return this;
    }

    /** Sets {@link Settings#device}. */
    public Builder device(@Nullable String value) {
      if (value != null) {
        var _ = DeviceSpec.parseAll(value);
      }
      device = value;
      return this;
    }

    /** Sets {@link Settings#trafficClass}. */
    public Builder trafficClass(int value) {
      trafficClass = (int) within("trafficClass", value, 0, 255);
      return this;
    }

    /** Sets {@link Settings#pinLimitBytes}. */
    public Builder pinLimitBytes(long value) {
      pinLimitBytes = within("pinLimitBytes", value, 64 * KIB, Long.MAX_VALUE);
      return this;
    }

    /** Sets {@link Settings#maxRegionBytes}. */
    public Builder maxRegionBytes(long value) {
      maxRegionBytes = within("maxRegionBytes", value, 4 * KIB, GIB);
      return this;
    }

    /** Sets {@link Settings#cacheBytes}. */
    public Builder cacheBytes(long value) {
      cacheBytes = within("cacheBytes", value, 0, Long.MAX_VALUE);
      return this;
    }

    /** Sets {@link Settings#cacheEntries}. */
    public Builder cacheEntries(int value) {
      cacheEntries = (int) within("cacheEntries", value, 0, 1 << 20);
      return this;
    }

    /** Sets {@link Settings#zeroCopyReceives}. */
    public Builder zeroCopyReceives(boolean value) {
      zeroCopyReceives = value;
      return this;
    }

    /** Sets {@link Settings#cacheRawMemory}. */
    public Builder cacheRawMemory(boolean value) {
      cacheRawMemory = value;
      return this;
    }

    /** Sets {@link Settings#isolation}. */
    public Builder isolation(boolean value) {
      isolation = value;
      return this;
    }

    /** Sets {@link Settings#packetBytes}. */
    public Builder packetBytes(int value) {
      packetBytes = (int) within("packetBytes", value, 256, MIB);
      return this;
    }

    /** Sets {@link Settings#packetWindow}. */
    public Builder packetWindow(int value) {
      packetWindow = (int) within("packetWindow", value, 2, 1024);
      return this;
    }

    /** Sets {@link Settings#sharedReceiveBuffers}. */
    public Builder sharedReceiveBuffers(int value) {
      sharedReceiveBuffers = (int) within("sharedReceiveBuffers", value, 1, 1 << 16);
      return this;
    }

    /** Sets {@link Settings#eagerBytes}. */
    public Builder eagerBytes(int value) {
      eagerBytes = (int) within("eagerBytes", value, 0, MIB);
      return this;
    }

    /** Sets {@link Settings#chunkBytes}. */
    public Builder chunkBytes(int value) {
      chunkBytes = (int) within("chunkBytes", value, 64, GIB);
      return this;
    }

    /** Sets {@link Settings#coalescing}. */
    public Builder coalescing(boolean value) {
      coalescing = value;
      return this;
    }

    /** Sets {@link Settings#maxUnexpectedMessages}. */
    public Builder maxUnexpectedMessages(int value) {
      maxUnexpectedMessages = (int) within("maxUnexpectedMessages", value, 1, 1 << 24);
      return this;
    }

    /** Sets {@link Settings#endpointUnexpectedMessages}. */
    public Builder endpointUnexpectedMessages(int value) {
      endpointUnexpectedMessages = (int) within("endpointUnexpectedMessages", value, 1, 1 << 24);
      return this;
    }

    /** Sets {@link Settings#sharedUnexpectedMessages}. */
    public Builder sharedUnexpectedMessages(int value) {
      sharedUnexpectedMessages = (int) within("sharedUnexpectedMessages", value, 0, 1 << 24);
      return this;
    }

    /** Sets {@link Settings#endpointUnexpectedBytes}. */
    public Builder endpointUnexpectedBytes(int value) {
      endpointUnexpectedBytes = (int) within("endpointUnexpectedBytes", value, 0, GIB);
      return this;
    }

    /** Sets {@link Settings#sharedUnexpectedBytes}. */
    public Builder sharedUnexpectedBytes(int value) {
      sharedUnexpectedBytes = (int) within("sharedUnexpectedBytes", value, 0, GIB);
      return this;
    }

    /** Sets {@link Settings#maxEndpoints}. */
    public Builder maxEndpoints(int value) {
      maxEndpoints = (int) within("maxEndpoints", value, 1, 1 << 16);
      return this;
    }

    /** Sets {@link Settings#maxRequests}. */
    public Builder maxRequests(int value) {
      maxRequests = (int) within("maxRequests", value, 1, 1 << 24);
      return this;
    }

    /** Sets {@link Settings#maxQueuedSends}. */
    public Builder maxQueuedSends(int value) {
      maxQueuedSends = (int) within("maxQueuedSends", value, 1, 1 << 24);
      return this;
    }

    /** Sets {@link Settings#maxCallBytes}. */
    public Builder maxCallBytes(long value) {
      maxCallBytes = within("maxCallBytes", value, 0, Long.MAX_VALUE);
      return this;
    }

    /** Sets {@link Settings#maxOpenCalls}. */
    public Builder maxOpenCalls(int value) {
      maxOpenCalls = (int) within("maxOpenCalls", value, 1, 1 << 16);
      return this;
    }

    /** Sets {@link Settings#streamBufferBytes}. */
    public Builder streamBufferBytes(int value) {
      streamBufferBytes = (int) within("streamBufferBytes", value, 0, 1 << 30);
      return this;
    }

    /** Sets {@link Settings#sharedStreamBytes}. */
    public Builder sharedStreamBytes(long value) {
      sharedStreamBytes = within("sharedStreamBytes", value, 0, 1L << 40);
      return this;
    }

    /** Sets {@link Settings#connectTimeout}. */
    public Builder connectTimeout(Duration value) {
      connectTimeout = positive("connectTimeout", value);
      return this;
    }

    /** Sets {@link Settings#keepaliveInterval}. */
    public Builder keepaliveInterval(Duration value) {
      keepaliveInterval = positive("keepaliveInterval", value);
      return this;
    }

    /** Sets {@link Settings#peerTimeout}. */
    public Builder peerTimeout(Duration value) {
      peerTimeout = positive("peerTimeout", value);
      return this;
    }

    /** Sets {@link Settings#cancelGrace}. */
    public Builder cancelGrace(Duration value) {
      cancelGrace = positive("cancelGrace", value);
      return this;
    }

    /** Sets {@link Settings#closeTimeout}. */
    public Builder closeTimeout(Duration value) {
      closeTimeout = positive("closeTimeout", value);
      return this;
    }

    /** Sets {@link Settings#spinTime}. */
    public Builder spinTime(@Nullable Duration value) {
      if (value != null && (value.isNegative() || value.compareTo(Duration.ofSeconds(1)) > 0)) {
        throw new IllegalArgumentException("spinTime must be 0 to a second, not " + value);
      }
      spinTime = value;
      return this;
    }

    /**
     * Sets what a map names, such as {@code peer-timeout} to {@code 5s} or {@code eager-bytes} to
     * {@code 64k}. Letter case, hyphens and underscores in a name do not matter.
     *
     * @param prefix is left out of each key, such as {@code "twinwire."}; keys without it are not
     *     looked at. With {@code ""}, every key must be a setting.
     * @throws IllegalArgumentException naming an unknown key or a bad value; nothing is set then
     */
    public Builder load(Map<String, ?> entries, String prefix) {
      return loadWhole(to -> Loader.load(entries, prefix, to));
    }

    /** Like {@link #load(Map, String)}, for properties and their defaults. */
    public Builder load(Properties properties, String prefix) {
      Map<String, Object> entries = new HashMap<>();
      properties
          .stringPropertyNames()
          .forEach(name -> entries.put(name, properties.getProperty(name)));
      // Those that were put as numbers have no name among the strings.
      properties.forEach((key, value) -> entries.put(key.toString(), value));
      return load(entries, prefix);
    }

    /** Like {@link #load(Map, String)}, for variables such as {@code TWINWIRE_PEER_TIMEOUT}. */
    public Builder loadEnvironment() {
      return loadWhole(to -> Loader.loadEnvironment(System.getenv(), to));
    }

    private Builder loadWhole(Consumer<Builder> loader) {
      Builder trial = new Builder(this);
      loader.accept(trial);
      copy(trial);
      return this;
    }

    /** Returns the settings. */
    public Settings build() {
      return new Settings(new Builder(this));
    }

    private static long within(String name, long value, long least, long most) {
      if (value < least || value > most) {
        String range = most == Long.MAX_VALUE ? "at least " + least : least + " to " + most;
        throw new IllegalArgumentException(name + " must be " + range + ", not " + value);
      }
      return value;
    }

    private static Duration positive(String name, Duration value) {
      if (!value.isPositive() || value.compareTo(Duration.ofDays(365)) > 0) {
        throw new IllegalArgumentException(
            name + " must be above 0 and at most a year, not " + value);
      }
      return value;
    }
  }
}
