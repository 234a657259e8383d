package dev.twinwire.memory.client;

import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.RemoteRegion;
import dev.twinwire.RequestFailedException;
import dev.twinwire.Result;
import dev.twinwire.Worker;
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
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A worker and its connection to the server. Every request has a deadline, and one that fails drops
 * the connection: when a method throws, nothing is in flight and no memory is lent out.
 */
public final class Link implements AutoCloseable {
  /** Cuts up transfers, so that a deadline measures silence and not size. */
  private static final long CHUNK_BYTES = 1 << 20;

  /** After this long without progress, the server may have given the connection up. */
  private static final long IDLE_NANOS = Duration.ofMillis(100).toNanos();

  private static final int MAX_IN_FLIGHT = 16;
  private static final int MAX_CACHED_KEYS = 4096;

  private static final class Pending implements Completion {
    private long id;
    private @Nullable Result result;

    @Override
    public void onComplete(Result ended) {
      result = ended.copy();
    }
  }

  private final Host host;
  private final Worker worker;
  private final InetSocketAddress server;
  private final long timeoutNanos;
  private final Tally tally;
  private final ArrayDeque<Pending> inFlight = new ArrayDeque<>();
  private final LinkedHashMap<Long, RemoteRegion> keys = new LinkedHashMap<>();
  private @Nullable Endpoint endpoint;
  private long answeredNanos;

  /** Takes ownership of the worker. */
  public Link(Host host, Worker worker, InetSocketAddress server, Duration timeout, Tally tally) {
    this.host = host;
    this.worker = worker;
    this.server = server;
    this.timeoutNanos = timeout.toNanos();
    this.tally = tally;
  }

  public Worker worker() {
    return worker;
  }

  /** Replaces the connection. Whether the new one works shows in its first call. */
  public void connect() {
    drop();
    endpoint = worker.connect(server);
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
    worker.progress();
    if (endpoint == null || endpoint.state() != Endpoint.State.OPEN) {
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
    Pending call = start(done -> endpoint().call(Protocol.HANDLER, frame, done));
    tally.calls.incrementAndGet();
    settle();
    Reply reply = parse(() -> Reply.decode(outcome(call).body()));
    if (reply instanceof Reply.Failed failed) {
      throw new MemoryException(failed.reason(), failed.message());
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
    inChunks(
        from,
        (chunk, at) ->
            start(done -> endpoint().write(from, at, chunk, region, to.offset() + at, done)));
    tally.bytesWritten.addAndGet(from.byteSize());
  }

  /** Starts to read. The memory is lent until {@link #settle}. */
  void read(Location from, MemorySegment to) {
    RemoteRegion region = key(from, to.byteSize());
    inChunks(
        to,
        (chunk, at) ->
            start(done -> endpoint().read(to, at, chunk, region, from.offset() + at, done)));
    tally.bytesRead.addAndGet(to.byteSize());
  }

  /** Waits for everything in flight. */
  void settle() {
    while (!inFlight.isEmpty()) {
      settleOldest();
    }
  }

  /** Ends the connection by force, and waits until every request has let go of its memory. */
  public void drop() {
    Endpoint dropped = endpoint;
    endpoint = null;
    keys.clear();
    if (dropped != null) {
      dropped.abort(Completion.IGNORE);
    }
    while (!inFlight.isEmpty()) {
      outcome(inFlight.remove());
    }
  }

  /**
   * Closes by force: the server has answered all that matters, and a dead one must cost no wait.
   */
  @Override
  public void close() {
    drop();
    worker.close();
  }

  private void inChunks(MemorySegment memory, BiConsumer<Long, Long> transfer) {
    for (long at = 0; at < memory.byteSize(); at += CHUNK_BYTES) {
      transfer.accept(Math.min(CHUNK_BYTES, memory.byteSize() - at), at);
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

  private Pending start(ToLongFunction<Completion> operation) {
    if (inFlight.size() == MAX_IN_FLIGHT) {
      settleOldest();
    }
    Pending pending = new Pending();
    try {
      while ((pending.id = operation.applyAsLong(pending)) == Worker.BUSY) {
        makeRoom();
      }
    } catch (RuntimeException e) {
      drop();
      throw e;
    }
    worker.setTimeout(pending.id, timeoutNanos);
    inFlight.add(pending);
    return pending;
  }

  private void makeRoom() {
    if (!inFlight.isEmpty()) {
      settleOldest();
    } else if (worker.progress() == 0) {
      worker.awaitWork(timeoutNanos);
    }
  }

  private void settleOldest() {
    Result result = outcome(inFlight.remove());
    if (!result.isDone()) {
      drop();
      RequestFailedException cause = new RequestFailedException(result);
      throw new MemoryException(
          Reason.DISCONNECTED,
          "no answer from the memory server at %s:%d (%s)"
              .formatted(server.getHostString(), server.getPort(), cause.getMessage()),
          cause);
    }
    answeredNanos = host.nanoTime();
  }

  private Result outcome(Pending pending) {
    return pending.result != null ? pending.result : worker.await(pending.id);
  }

  private Endpoint endpoint() {
    return Objects.requireNonNull(endpoint, "not connected");
  }
}
