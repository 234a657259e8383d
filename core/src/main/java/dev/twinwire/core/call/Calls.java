package dev.twinwire.core.call;

import dev.twinwire.CallHandler;
import dev.twinwire.Settings;
import dev.twinwire.core.memory.KeptMemory;
import dev.twinwire.core.memory.Memory;
import dev.twinwire.core.message.Inbound;
import dev.twinwire.core.message.Matching;
import dev.twinwire.core.message.Sender;
import dev.twinwire.core.operation.Door;
import dev.twinwire.core.operation.RequestPool;
import dev.twinwire.core.operation.Requests;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.core.util.Chain;
import dev.twinwire.core.util.LongMap;
import dev.twinwire.core.util.Timers;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the calls of a worker's connections share: the handlers, and the room for bodies.
 *
 * <p>There are three rooms, so that none waits for another: small calls pass large ones, and a
 * handler that makes a call gets its reply however many calls are open.
 */
public final class Calls {
  private static final long LONGEST_SMALL_BYTES = 32 << 10;

  /** What an open small call counts beside its body, which bounds their number too. */
  private static final long CALL_BYTES = 2 << 10;

  /** The same for a lent one, whose handler may have a thread of its own. */
  private static final long LENT_CALL_BYTES = 4 << 10;

  private static final long ASSURED_SMALL_CALLS = 4;

  /** So that the sums below cannot overflow. */
  private static final long MOST_BYTES = 1L << 60;

  /**
   * A lent call is reused after this many others, so that a late second answer is likely to throw.
   */
  private static final int RESTING_CALLS = 64;

  private static final int MOST_SPARE_CALLS = 4096;

  record Handler(CallHandler code, boolean lent) {}

  final Requests requests;
  final Door door;
  final Sender sender;
  final Matching matching;
  final Memory memory;
  final KeptMemory kept;
  final Timers timers;
  final Settings settings;
  final Counters counters;
  final RequestPool<PendingCall> pendingCalls;
  final Room smallCalls;
  final Room largeCalls;
  final Room replies;

  /** The peers' calls that have room, also those whose connection is gone. */
  final Chain<ServedCall> served = new Chain<>();

  private final LongMap<Handler> handlers = new LongMap<>();
  private final Chain<ServedCall> spare = new Chain<>();
  private final long smallBytes;

  public Calls(
      Requests requests,
      Door door,
      Sender sender,
      Matching matching,
      Memory memory,
      KeptMemory kept,
      Timers timers,
      Settings settings,
      Counters counters) {
    this.requests = requests;
    this.door = door;
    this.sender = sender;
    this.matching = matching;
    this.memory = memory;
    this.kept = kept;
    this.timers = timers;
    this.settings = settings;
    this.counters = counters;
    pendingCalls = new RequestPool<>(requests, _ -> new PendingCall(this));
    long most = Math.min(settings.maxCallBytes(), MOST_BYTES);
    smallBytes = Math.min(LONGEST_SMALL_BYTES, most / 16);
    Room.Size large = new Room.Size(2 * most, most, most / 4, 0, 2 * most);
    largeCalls = new Room(large, counters);
    replies = new Room(large, counters);
    smallCalls = new Room(sizeForSmallCalls(), counters);
  }

  /** One peer can always reach {@code maxOpenCalls}, and each is sure of a few. */
  private Room.Size sizeForSmallCalls() {
    long dearest = LENT_CALL_BYTES + smallBytes;
    long perPeer = settings.maxOpenCalls() * dearest;
    long total = Math.max(perPeer, settings.sharedUnexpectedMessages() * 1024L);
    long assured = ASSURED_SMALL_CALLS * CALL_BYTES;
    return new Room.Size(
        total, perPeer, 0, assured, total + settings.maxEndpoints() * (assured + dearest));
  }

  public void handle(int id, @Nullable CallHandler handler, boolean lent) {
    handlers.remove(id);
    if (handler != null) {
      handlers.put(id, new Handler(handler, lent));
    }
  }

  /** Says which calls wait for their handlers' answers. */
  public Stream<String> describe() {
    return served.toList().stream().flatMap(call -> call.describe().stream());
  }

  /** Describes each room that is over its limit, or that has lent more than its calls have. */
  public List<String> checkInvariants(List<Callee> callees, List<Caller> callers) {
    long forCalls =
        served.toList().stream().mapToLong(call -> call.loan.bytes()).sum()
            + callees.stream().mapToLong(Callee::roomAhead).sum();
    long forReplies =
        requests.live().stream()
                .mapToLong(request -> request instanceof PendingCall call ? call.loan.bytes() : 0)
                .sum()
            + callers.stream().mapToLong(Caller::roomAhead).sum();
    Stream<String> excesses =
        Stream.of(smallCalls, largeCalls, replies)
            .filter(room -> room.used() > room.limit())
            .map(room -> "bodies have " + room.used() + " bytes of a room for " + room.limit());
    long lost = smallCalls.used() + largeCalls.used() + replies.used() - forCalls - forReplies;
    return Stream.concat(
            excesses, Stream.ofNullable(lost == 0 ? null : "room that no body has: " + lost))
        .toList();
  }

  /** Takes back the bodies that handlers still have, once the worker's connections are gone. */
  public void close() {
    served.toList().forEach(ServedCall::onWorkerClosed);
  }

  @Nullable Handler handler(int id) {
    return handlers.get(id);
  }

  boolean isSmall(long length) {
    return length <= smallBytes;
  }

  long roomFor(Inbound call) {
    if (!isSmall(call.length())) {
      return call.length();
    }
    Handler handler = handler(call.code());
    return call.length() + (handler != null && handler.lent() ? LENT_CALL_BYTES : CALL_BYTES);
  }

  /** Returns a call that has no body yet. Only lent ones are reused. */
  ServedCall newCall(boolean lent) {
    return lent && spare.size() > RESTING_CALLS
        ? Objects.requireNonNull(spare.poll())
        : new ServedCall(this, lent);
  }

  void recycle(Chain.Link<ServedCall> link) {
    if (spare.size() < MOST_SPARE_CALLS) {
      spare.add(link);
    }
  }
}
