package dev.twinwire.memory.client;

import dev.twinwire.Buffer;
import dev.twinwire.RemoteRegion;
import dev.twinwire.RequestFailedException;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedWorker;
import dev.twinwire.Statistics;
import dev.twinwire.Twinwire;
import dev.twinwire.memory.MemoryException;
import dev.twinwire.memory.MemoryException.Reason;
import dev.twinwire.memory.wire.Entry;
import dev.twinwire.memory.wire.Location;
import dev.twinwire.memory.wire.Protocol;
import dev.twinwire.memory.wire.Reply;
import dev.twinwire.memory.wire.Request;
import dev.twinwire.spi.Host;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A worker and its connection to the server. Every request has a deadline, and one that fails drops
 * the connection: when a method throws, nothing is in flight and no memory is lent out.
 *
 * <p>The worker has a thread of its own, which answers the server's probes while the program is
 * busy with something else.
 */
public final class Link implements AutoCloseable {
  /** Cuts up transfers, so that a deadline measures silence and not size. */
  private static final long CHUNK_BYTES = 1 << 20;

  /** After this long without an answer, the server may be gone and not yet missed. */
  private static final long IDLE_NANOS = Duration.ofMillis(100).toNanos();

  private static final int MAX_IN_FLIGHT = 16;
  private static final int MAX_CACHED_KEYS = 4096;

  private final Host host;
  private final SharedWorker worker;
  private final InetSocketAddress server;
  private final Duration timeout;
  private final Tally tally;
  private final ArrayDeque<CompletableFuture<?>> inFlight = new ArrayDeque<>();
  private final LinkedHashMap<Long, RemoteRegion> keys = new LinkedHashMap<>();
  private @Nullable SharedEndpoint endpoint;
  private volatile @Nullable SharedEndpoint failed;
  private long answeredNanos;

  public Link(Twinwire twinwire, InetSocketAddress server, Duration timeout, Tally tally) {
    host = twinwire.host();
    worker = Aside.call(host, twinwire::newSharedWorker);
    this.server = server;
    this.timeout = timeout;
    this.tally = tally;
  }

  public Statistics statistics() {
    return worker.statistics();
  }

  Buffer allocate(long bytes) {
    return Aside.call(host, () -> worker.allocate(bytes));
  }

  /** Replaces the connection. */
  public void connect() {
    drop();
    CompletableFuture<SharedEndpoint> connecting = worker.withTimeout(timeout).connectAsync(server);
    try {
      endpoint = await(connecting).withTimeout(timeout);
    } catch (MemoryException e) {
      // After an interrupt it may yet connect.
      connecting.cancel(false);
      var _ = connecting.thenAccept(SharedEndpoint::abort);
      throw e;
    }
    SharedEndpoint connected = endpoint;
    connected.onFailure((_, _, _) -> failed = connected);
  }

  /** Returns whether the last request left the connection standing. */
  public boolean isConnected() {
    return endpoint != null;
  }

  /**
   * Says whether the connection has survived while the program was busy. After a pause it asks, by
   * aborting nothing, so that a commit is not left in doubt by a connection that was long gone.
   */
  public boolean isAlive() {
    if (endpoint == null || endpoint.equals(failed)) {
      return false;
    }
    try {
      if (host.nanoTime() - answeredNanos > IDLE_NANOS) {
        call(new Request.Abort(), Reply.Done.class);
      }
      return true;
    } catch (MemoryException _) {
      return false;
    }
  }

  /** Sends a request behind the writes in flight, and waits for all of them. */
  public <T extends Reply> T call(Request request, Class<T> expected) {
    MemorySegment frame = request.encode();
    CompletableFuture<MemorySegment> call =
        start(() -> endpoint().callAsync(Protocol.HANDLER, frame));
    tally.calls.incrementAndGet();
    settle();
    Reply reply = parse(() -> Reply.decode(call.join()));
    if (reply instanceof Reply.Failed refusal) {
      throw new MemoryException(refusal.reason(), refusal.message());
    }
    require(expected.isInstance(reply), "a reply is of the wrong kind");
    return expected.cast(reply);
  }

  /** Lists a space's directory, a page at a time, until the page that says that it is the last. */
  public List<Entry> list(String space, int pageEntries) {
    List<Entry> entries = new ArrayList<>();
    String after = Protocol.NO_TAG;
    while (true) {
      Reply.Page page = call(new Request.ListPage(space, after, pageEntries), Reply.Page.class);
      tally.pages.incrementAndGet();
      for (Entry entry : page.entries()) {
        require(entry.tag().compareTo(after) > 0, "a listing goes backwards");
        entries.add(entry);
        after = entry.tag();
      }
      if (page.last()) {
        return entries;
      }
      require(!page.entries().isEmpty(), "a listing neither ends nor advances");
    }
  }

  /** Asks for the server's capacity, and returns nothing if it does not know the question. */
  public OptionalLong capacityBytes() {
    try {
      return OptionalLong.of(call(new Request.Describe(), Reply.Described.class).capacityBytes());
    } catch (MemoryException e) {
      if (isConnected()) {
        return OptionalLong.empty();
      }
      throw e;
    }
  }

  /** Drops the connection and throws, unless the server kept to a rule. */
  public void require(boolean holds, String violation) {
    if (!holds) {
      drop();
      throw Protocol.violation(violation);
    }
  }

  /** Starts to write. The memory is lent until {@link #settle}. */
  void write(MemorySegment from, Location to) {
    RemoteRegion region = key(to, from.byteSize());
    inChunks(from, (chunk, at) -> endpoint().writeAsync(chunk, region, to.offset() + at));
    tally.bytesWritten.addAndGet(from.byteSize());
  }

  /** Starts to read. The memory is lent until {@link #settle}. */
  void read(Location from, MemorySegment to) {
    RemoteRegion region = key(from, to.byteSize());
    inChunks(to, (chunk, at) -> endpoint().readAsync(chunk, region, from.offset() + at));
    tally.bytesRead.addAndGet(to.byteSize());
  }

  /** Waits for everything in flight. */
  void settle() {
    while (!inFlight.isEmpty()) {
      await(inFlight.remove());
    }
  }

  /** Ends the connection by force, and waits until every request has let go of its memory. */
  public void drop() {
    SharedEndpoint dropped = endpoint;
    endpoint = null;
    keys.clear();
    if (dropped != null) {
      Aside.run(host, dropped::abort);
    }
    inFlight.clear();
  }

  /**
   * Closes by force: the server has answered all that matters, and a dead one must cost no wait.
   */
  @Override
  public void close() {
    drop();
    Aside.run(host, worker::close);
  }

  private void inChunks(
      MemorySegment memory, BiFunction<MemorySegment, Long, CompletableFuture<Void>> transfer) {
    for (long at = 0; at < memory.byteSize(); at += CHUNK_BYTES) {
      long offset = at;
      MemorySegment chunk = memory.asSlice(at, Math.min(CHUNK_BYTES, memory.byteSize() - at));
      var _ = start(() -> transfer.apply(chunk, offset));
      tally.transfers.incrementAndGet();
    }
  }

  private RemoteRegion key(Location location, long bytes) {
    RemoteRegion region = keys.get(location.extent());
    if (region == null) {
      MemorySegment descriptor =
          call(new Request.Key(location.extent()), Reply.Granted.class).descriptor();
      region = parse(() -> RemoteRegion.of(descriptor.toArray(ValueLayout.JAVA_BYTE)));
      if (keys.size() == MAX_CACHED_KEYS) {
        keys.pollFirstEntry();
      }
      keys.put(location.extent(), region);
    }
    require(bytes <= region.length() - location.offset(), "a block ends outside its extent");
    return region;
  }

  private <T> T parse(Supplier<T> parser) {
    try {
      return parser.get();
    } catch (MemoryException | IllegalArgumentException e) {
      drop();
      throw new MemoryException(
          Reason.PROTOCOL, "cannot understand the server: " + e.getMessage(), e);
    }
  }

  private <T> CompletableFuture<T> start(Supplier<CompletableFuture<T>> operation) {
    if (inFlight.size() == MAX_IN_FLIGHT) {
      await(inFlight.remove());
    }
    try {
      CompletableFuture<T> request = operation.get();
      inFlight.add(request);
      return request;
    } catch (RuntimeException e) {
      drop();
      throw e;
    }
  }

  private <T> T await(CompletableFuture<T> request) {
    try {
      T value = Aside.get(host, request);
      answeredNanos = host.nanoTime();
      return value;
    } catch (InterruptedException e) {
      throw interrupted(e);
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RequestFailedException ended) {
        throw lost(ended.getMessage(), ended);
      }
      drop();
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    }
  }

  private MemoryException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return lost("cancelled by an interrupt", cause);
  }

  private MemoryException lost(@Nullable String why, Exception cause) {
    drop();
    return new MemoryException(
        Reason.DISCONNECTED,
        "no answer from the memory server at %s:%d (%s)"
            .formatted(server.getHostString(), server.getPort(), why),
        cause);
  }

  private SharedEndpoint endpoint() {
    return Objects.requireNonNull(endpoint, "not connected");
  }
}
