package dev.twinwire.core.stream;

import dev.twinwire.LimitException;
import dev.twinwire.Settings;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.memory.Memory;
import dev.twinwire.core.memory.Payload;
import dev.twinwire.core.message.Matching;
import dev.twinwire.core.message.Sender;
import dev.twinwire.core.operation.RequestPool;
import dev.twinwire.core.operation.Requests;
import dev.twinwire.core.pin.PinBudget;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.wire.Wire;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a worker's streams share: their requests, and the budget for bytes that are unread. */
public final class Streams {
  static final String PEER_HAS_NONE = "the peer's release has no byte streams; upgrade it";

  /** Small enough that a piece is still in the cache when it is read. */
  private static final int PIECE_BYTES = 256 * 1024;

  private static final int MOST_SPARE_CHUNKS = 64;

  public final RequestPool<Write> writes;
  public final RequestPool<Read> reads;

  final Sender sender;
  final Matching matching;
  final Counters counters;
  final Memory memory;
  final int eagerBytes;
  final int pieceBytes;

  /** Stands for the memory of a read that needs no request. */
  final Payload scratch;

  /** The streams whose writers wait only because the others hold the worker's budget. */
  final Chain<Inflow> starved = new Chain<>();

  private final long bufferBytes;
  private final long sharedBytes;
  private final PinBudget pins;
  private final Chain<Chunk> spare = new Chain<>();
  private long heldBytes;
  private long departedBytes;

  public Streams(
      Requests requests,
      Sender sender,
      Matching matching,
      Memory memory,
      Settings settings,
      PinBudget pins,
      Counters counters) {
    this.sender = sender;
    this.matching = matching;
    this.memory = memory;
    this.counters = counters;
    writes = new RequestPool<>(requests, owner -> new Write(owner, this));
    reads = new RequestPool<>(requests, Read::new);
    scratch = new Payload(memory);
    eagerBytes = Math.min(settings.eagerBytes(), Wire.STREAM_WINDOW_BYTES / 2);
    pieceBytes = Math.min(settings.chunkBytes(), PIECE_BYTES);
    bufferBytes = settings.streamBufferBytes();
    sharedBytes = settings.sharedStreamBytes();
    this.pins = pins;
  }

  /** Returns whether what departed peers have left unread allows for one more endpoint. */
  public boolean hasRoomForEndpoint(int vacancies) {
    return departedBytes <= sharedBytes + (long) vacancies * Wire.STREAM_WINDOW_BYTES;
  }

  /** Describes each running total that disagrees with a recount, and each limit exceeded. */
  public List<String> checkInvariants(List<Inflow> all) {
    long counted = all.stream().mapToLong(Inflow::recount).sum();
    long beyondShare = all.stream().mapToLong(each -> Math.min(each.recount(), each.slack())).sum();
    if (counted != heldBytes || departedBytes > heldBytes) {
      return List.of("stream bytes: " + heldBytes + " instead of " + counted);
    }
    boolean within =
        counted <= sharedBytes + beyondShare
            && all.stream().allMatch(each -> each.recount() <= bufferBytes + each.slack());
    return within ? List.of() : List.of("stream bytes: " + counted + " are above a limit");
  }

  /** Returns whether a stream that holds so much may take in more that nobody has asked for. */
  boolean hasRoom(long held, long more) {
    return hasOwnRoom(held, more) && heldBytes + more <= sharedBytes;
  }

  boolean hasOwnRoom(long held, long more) {
    return held + more <= Math.min(bufferBytes, sharedBytes);
  }

  /** Gives what has come free to the streams that have waited longest. */
  void feedStarved() {
    for (Inflow next = starved.first(); next != null; next = starved.first()) {
      next.letWriterGoOn(false);
      if (next.equals(starved.first())) {
        return;
      }
    }
  }

  void onHeld(long change, boolean departed) {
    heldBytes += change;
    departedBytes += departed ? change : 0;
  }

  void onDeparted(long held) {
    departedBytes += held;
  }

  Chunk takeSmallChunk() {
    Chunk chunk = spare.poll();
    return chunk == null ? Chunk.forSmallWrites() : chunk;
  }

  void giveBack(Chunk small) {
    if (spare.size() < MOST_SPARE_CHUNKS) {
      spare.add(small.link);
    }
  }

  /** Returns pool memory for a piece, or null if it has to make do with the heap. */
  @Nullable Block tryPool(int bytes) {
    if (pins.tryTakeUnasked(bytes)) {
      try {
        return memory.buffers.allocate(bytes);
      } catch (LimitException _) {
        // The heap needs no pinning, so a stream goes on at any limit.
        pins.giveBackUnasked(bytes);
      }
    }
    counters.hit(Probe.STREAM_PIECE_UNPINNED);
    return null;
  }

  void onLeftPool(Block block) {
    pins.giveBackUnasked(block.length());
  }
}
