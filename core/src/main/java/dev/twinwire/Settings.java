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
   * {@code shm,verbs,tcp}. Of several, those that cannot start on this host are left out, and the
   * log says why. Each connection takes the first that its peer has too, in the order of the end
   * that connects. A peer with only one backend connects as usual, also if it runs release 0.1.0.
   *
   * <p>The default, {@code auto}, takes one: {@code verbs} if it works here, else {@code tcp}. With
   * the wildcard {@link #address} and no {@link #device}, it always takes {@code tcp}.
   *
   * <p><b>Falling back.</b> A connect skips {@code shm} for another host, and {@code verbs} for a
   * loopback address. It tries the rest in order, and takes the next one:
   *
   * <ul>
   *   <li>at once, if the better one is refused;
   *   <li>after 250 ms, or a tenth of {@link #connectTimeout} if that is less, if the better one is
   *       silent and the peer has no RDMA or uses only TCP;
   *   <li>otherwise 2 s after the peer has answered on the worse one, or a fifth of {@code
   *       connectTimeout} if that is less. So a peer that is only busy keeps its best backend.
   * </ul>
   *
   * <p>A shorter deadline on the connect takes the place of {@code connectTimeout} here. While one
   * backend is silent and nobody listens on the others, the connect keeps trying until its time is
   * up or the NIC gives up. If none works, the error gives the reason for each.
   *
   * <p>A connection never changes its backend. A reconnecting endpoint chooses again for each
   * connection.
   */
  public String backend() {
    return values.backend;
  }

  /**
   * Returns the local address, which may be the wildcard. The default, null, is that of the {@link
   * #device}; else the first active RDMA device's, if the worker uses one; else loopback.
   *
   * <p>If no RDMA device has this address, the worker has no {@code verbs}. With the wildcard,
   * {@code verbs} listens only on the address that {@link #device} names, or else on the addresses
   * of its first port.
   */
  public @Nullable InetAddress address() {
    return values.address;
  }

  /**
   * Returns what chooses the local address on any host: an RDMA device ({@code mlx5_0}, or {@code
   * mlx5_0:2} for a port), an interface ({@code eth0}) or a subnet ({@code 10.0.0.0/24}). Of
   * several, with commas between them, the first that this host has counts. Default: null.
   *
   * <p>Only a worker that has {@code verbs} knows the names of RDMA devices.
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
   * Returns the most bytes that all workers of a context pin together. They also keep to seven
   * eighths of {@code ulimit -l}, and leave the rest for the device's queues. Default: 8 GiB.
   *
   * <p>At the limit, a worker evicts idle cache entries and slabs, and then copies. The context's
   * other workers give up their idle registrations within a second.
   *
   * <p>A NIC's queues count against {@code ulimit -l}, so they are sized to it. Endpoints get full
   * send queues while those fit an eighth of it, which is 32 endpoints at 8 MiB. Later endpoints
   * get one page, which holds 8 work requests if it has 4 KiB. Without a shared receive queue
   * (SRQ), endpoints get full receive buffers while those fit a quarter of the limit. Later
   * endpoints get a {@link #packetWindow} of 2. Such endpoints work the same, with less in flight.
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
   *
   * <p>This costs a registration for each large receive. Without it, keys cost nothing per message,
   * and a peer that runs this library still writes only what it was granted.
   *
   * <p>Some NICs give a revoked remote key (rkey) to the next memory region. On those, exposures
   * and isolated receives also get a random address. The {@code doctor} command warns if the host's
   * libraries are too old for that.
   */
  public boolean isolation() {
    return values.isolation;
  }

  /** Returns the size of a receive buffer, and so of the largest packet. Default: 8 KiB. */
  public int packetBytes() {
    return values.packetBytes;
  }

  /**
   * Returns how many packets a peer may have in flight to an endpoint. Default: 32.
   *
   * <p>On RDMA, peers that send at the same time share the receive buffers, down to 2 each. On a
   * device without a shared receive queue (SRQ) the window is at most 16, because each endpoint
   * then pins its own buffers: 144 KiB with the defaults.
   */
  public int packetWindow() {
    return values.packetWindow;
  }

  /**
   * Returns how many buffers the shared receive queue (SRQ) starts with, on a device that has one.
   * Each backend of a worker has its own. Default: 128.
   *
   * <p>The queue grows with the number of endpoints. On RDMA it keeps a sixteenth of this setting
   * for each endpoint, but at most 8. Over TCP it keeps one for each. Above 64 endpoints it keeps
   * at least 2 for each. It stops growing at 16 MiB, or at a quarter of the pin limit.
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
   *
   * <p>Each unread message takes about 500 bytes of heap beside its payload. It takes 200 more for
   * each of up to four masks by which receives search it.
   *
   * <p>A peer that has gone and left messages counts as eight messages more. When such peers fill
   * the limit, the worker refuses new connections. With the defaults, that takes about 7,000 peers
   * that left one message each.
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
   *
   * <p>One endpoint gets at most a quarter of them, and keeps its share until it is gone. Payloads
   * are held on the heap, each rounded up to a power of two.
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
   *
   * <p>A call waits for room before its body is received. A peer with less than a quarter of this
   * open may add one call of any allowed size. Large calls get room in the order in which their
   * peers began to wait, and a shorter one passes only if that cannot delay them. So no single peer
   * can take all the room. But if handlers leave more than this of several peers' bodies
   * unanswered, the next large call waits.
   *
   * <p>Small calls (see {@link Worker#handle}) have room of their own, sized by {@link
   * #sharedUnexpectedMessages}: 32 MiB with the defaults. Each counts 2 KiB more than its body, or
   * 4 KiB more if the body is lent. Beyond that room, each peer is sure of one to four small calls.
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
   *
   * <p>A large write arrives in pieces of at most 512 KiB. Pieces lie in pool memory while they
   * take less than a quarter of the pin limit, and otherwise on the heap.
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
   *
   * <p>0 turns polling off. A platform thread in a blocking call of a shared worker polls for this
   * long too, and a virtual thread parks at once.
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
     * <p>A size is a number of bytes, or has a unit in powers of 1024, as in {@code 64k} or {@code
     * 4 MiB}. A time needs its unit: {@code ns}, {@code us}, {@code ms}, {@code s} or {@code min}.
     * A switch is {@code on}, {@code true}, {@code yes}, {@code off}, {@code false} or {@code no}.
     * The error for a mistake suggests the nearest valid key or value.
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
