package dev.twinwire.memory;

import dev.twinwire.Twinwire;
import dev.twinwire.memory.client.Link;
import dev.twinwire.memory.client.Remote;
import dev.twinwire.memory.client.Tally;
import dev.twinwire.memory.wire.Protocol;
import dev.twinwire.memory.wire.Request;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.TreeMap;

/**
 * Opens spaces on one server. Thread-safe, and holds nothing that needs closing: each {@link Space}
 * has a worker, a thread and a connection of its own. The caller owns the spaces that it gets, and
 * closes them before the context.
 *
 * <p>Every call that reaches the server blocks, and may throw a {@link MemoryException} for {@code
 * DISCONNECTED} or {@code PROTOCOL} besides the reasons that it lists.
 *
 * <p>Creating and recovering are different calls, so that a program never takes an empty space for
 * its data.
 */
public final class MemoryClient {
  private final Twinwire twinwire;
  private final InetSocketAddress server;
  private final Duration timeout;
  private final int pageEntries;
  private final boolean lazy;
  private final boolean takeOver;
  private final Tally tally = new Tally();

  private MemoryClient(Builder builder) {
    twinwire = builder.twinwire;
    server = builder.server;
    timeout = builder.timeout;
    pageEntries = builder.pageEntries;
    lazy = builder.lazy;
    takeOver = builder.takeOver;
  }

  /** Returns a client with the default settings. */
  public static MemoryClient of(Twinwire twinwire, InetSocketAddress server) {
    return builder(twinwire, server).build();
  }

  /** Returns a builder that starts from the defaults. */
  public static Builder builder(Twinwire twinwire, InetSocketAddress server) {
    return new Builder(twinwire, server);
  }

  /**
   * Makes an empty space, at version 0.
   *
   * @param name 1 to 255 bytes of UTF-8
   * @throws MemoryException {@code SPACE_EXISTS}, {@code FULL}; after {@code DISCONNECTED} the
   *     space may exist
   */
  public Space create(String name) {
    return open(Request.Mode.CREATE, name, 0, 0);
  }

  /**
   * Opens a space as of its last commit. Whoever had it open is fenced first: its connection is
   * drained and its keys are revoked, so that nothing it sent can land later.
   *
   * @throws MemoryException {@code NO_SUCH_SPACE}, which is also the answer of a restarted server;
   *     {@code IN_USE} if it may not {@linkplain Builder#takeOver take over}; {@code FENCED} if a
   *     newer client got there first; {@code FULL} if the server cannot pin the blocks
   */
  public Space recover(String name) {
    return open(recoveryMode(), name, 0, 0);
  }

  /**
   * Like {@link #recover(String)}, but takes no other space that has had the same name.
   *
   * <p>A name alone cannot tell a space from one that somebody created again, such as after a
   * restart of the server. Where that matters, keep {@link Space#id} and recover by it.
   *
   * @throws MemoryException {@code SERVER_RESTARTED}; {@code NO_SUCH_SPACE} if it was destroyed
   */
  public Space recover(SpaceId id) {
    return open(recoveryMode(), id.name(), id.server(), id.serial());
  }

  /**
   * Returns the size of each block of a space, by tag, without opening it or disturbing whoever
   * has. A commit during the listing shows only in the pages that follow it.
   *
   * @throws MemoryException {@code NO_SUCH_SPACE}
   */
  public NavigableMap<String, Long> list(String name) {
    Protocol.checkName("space name", name);
    try (Link link = newLink()) {
      link.connect();
      NavigableMap<String, Long> sizes = new TreeMap<>();
      link.list(name, pageEntries).forEach(entry -> sizes.put(entry.tag(), entry.size()));
      return sizes;
    }
  }

  /**
   * Returns the server's capacity in bytes, which no block can exceed; or nothing if the server is
   * too old to tell. Opens no space.
   */
  public OptionalLong capacityBytes() {
    try (Link link = newLink()) {
      link.connect();
      return link.capacityBytes();
    }
  }

  /** Returns the counters as they are now. Never blocks. */
  public ClientStatistics statistics() {
    return tally.statistics();
  }

  private Request.Mode recoveryMode() {
    return takeOver ? Request.Mode.TAKE_OVER : Request.Mode.IF_IDLE;
  }

  private Space open(Request.Mode mode, String name, long serverId, long serial) {
    Protocol.checkName("space name", name);
    Request.Open request =
        new Request.Open(mode, name, serverId, serial, twinwire.host().newIncarnation());
    Remote remote = new Remote(newLink(), request, pageEntries);
    Space space = new Space(twinwire.host(), remote);
    try {
      space.open(mode == Request.Mode.CREATE, lazy);
      return space;
    } catch (RuntimeException | OutOfMemoryError e) {
      space.close();
      throw e;
    }
  }

  private Link newLink() {
    return new Link(twinwire, server, timeout, tally);
  }

  /**
   * Collects settings, on one thread. A value out of range throws {@link IllegalArgumentException}
   * at once.
   */
  public static final class Builder {
    private final Twinwire twinwire;
    private final InetSocketAddress server;
    private Duration timeout = Duration.ofSeconds(30);
    private int pageEntries = Protocol.MAX_BATCH;
    private boolean lazy;
    private boolean takeOver = true;

    private Builder(Twinwire twinwire, InetSocketAddress server) {
      this.twinwire = Objects.requireNonNull(twinwire, "twinwire");
      this.server = Objects.requireNonNull(server, "server");
    }

    /** Sets how long one request, or a MiB of a transfer, may take. Default: 30 s. */
    public Builder timeout(Duration value) {
      if (!value.isPositive() || value.compareTo(Duration.ofDays(365)) > 0) {
        throw new IllegalArgumentException(
            "timeout must be above 0 and at most a year, not " + value);
      }
      timeout = value;
      return this;
    }

    /** For tests, which cross the boundary of a listing's page with a few tags. */
    Builder pageEntries(int value) {
      pageEntries = value;
      return this;
    }

    /**
     * Sets whether recovery leaves tags to be looked up, and blocks to be loaded, when they are
     * first used. Default: false, which lists and loads everything at once.
     */
    public Builder lazy(boolean value) {
      lazy = value;
      return this;
    }

    /**
     * Sets whether recovery fences a client that has the space open, or fails as {@code IN_USE}.
     * Default: true, since a crashed program can look alive for a while.
     *
     * <p>This is no lock. A holder that the server cannot reach for its {@code peerTimeout} loses
     * its connection, and then anybody can open the space.
     */
    public Builder takeOver(boolean value) {
      takeOver = value;
      return this;
    }

    /** Returns the client. Nothing is connected yet. */
    public MemoryClient build() {
      return new MemoryClient(this);
    }
  }
}
