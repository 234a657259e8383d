package dev.twinwire.properties.twin;

import static dev.twinwire.properties.run.Samples.pick;

import dev.twinwire.properties.run.Content;
import dev.twinwire.properties.twin.Keys.Range;
import dev.twinwire.properties.twin.Step.Flag;
import dev.twinwire.properties.twin.Step.Piece;
import dev.twinwire.properties.twin.Step.Place;
import dev.twinwire.properties.twin.Step.Work;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.Window;
import dev.twinwire.spi.WorkRequest;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Turns the work of a step into one machine's work requests. */
final class Requests {
  private static final int MOST_PIECES = 3;

  private final List<Keys> keys;
  private final Machine.Abilities abilities;
  private final Content content;
  private long ids;

  Requests(List<Keys> keys, Machine.Abilities abilities, Content content) {
    this.keys = keys;
    this.abilities = abilities;
    this.content = content;
  }

  Log.Posted receive(int side, List<Piece> pieces) {
    WorkRequest request = new WorkRequest(MOST_PIECES).receive(++ids);
    return new Log.Posted(request, side, scatter(request, side, fitting(pieces)), Optional.empty());
  }

  List<Log.Posted> batch(Log.Queues end, List<Work> works) {
    List<Log.Posted> batch = new ArrayList<>();
    // Unfenced work may overtake an earlier read or atomic, so that the bytes could be anything.
    boolean afterFetch = end.outstanding.stream().anyMatch(Log.Posted::fetches);
    for (Work work : works) {
      Log.Posted posted = request(end.side(), work);
      if (afterFetch || work.flags().contains(Flag.FENCED)) {
        posted.request().fenced();
      }
      // The last completion tells when the batch has settled.
      if (work.flags().contains(Flag.UNSIGNALED) && batch.size() < works.size() - 1) {
        posted.request().unsignaled();
      }
      afterFetch |= posted.fetches();
      batch.add(posted);
    }
    return batch;
  }

  boolean canPost(int side, Work work) {
    return switch (work.opcode()) {
      case BIND -> !keys.get(side).windows.isEmpty();
      case COMPARE_AND_SWAP, FETCH_AND_ADD -> abilities.limits().has(Capability.ATOMICS);
      default -> true;
    };
  }

  private Log.Posted request(int side, Work work) {
    Opcode opcode = work.opcode();
    boolean atomic = opcode == Opcode.COMPARE_AND_SWAP || opcode == Opcode.FETCH_AND_ADD;
    boolean malformed = work.flags().contains(Flag.MALFORMED);
    boolean carries = malformed || opcode == Opcode.SEND || opcode == Opcode.WRITE;
    boolean inline = carries && work.flags().contains(Flag.INLINE) && abilities.inlineBytes() > 0;

    List<Piece> pieces = fitting(work.pieces());
    if (inline || (!malformed && (opcode == Opcode.BIND || opcode == Opcode.PROBE))) {
      pieces = List.of();
    } else if (atomic && !malformed) {
      Place place = pieces.isEmpty() ? work.target() : pieces.getFirst().place();
      pieces = List.of(new Piece(place, Long.BYTES));
    }
    int bytes =
        inline
            ? work.target().offset() % (abilities.inlineBytes() + 1)
            : pieces.stream().mapToInt(piece -> keys.get(side).local(piece).bytes()).sum();
    Range target =
        keys.get(1 - side).target(work.target()).at(work.target(), bytes, atomic ? Long.BYTES : 1);

    WorkRequest request = start(side, work, target);
    List<Range> local = scatter(request, side, pieces);
    if (inline) {
      request.inline(content.next(bytes), 0, bytes);
    }
    if (carries && work.flags().contains(Flag.IMMEDIATE)) {
      request.withImmediate(0x8102_0300 + (int) request.id());
    }
    boolean aims = opcode == Opcode.WRITE || opcode == Opcode.READ || atomic;
    return new Log.Posted(request, side, local, aims ? Optional.of(target) : Optional.empty());
  }

  private WorkRequest start(int side, Work work, Range target) {
    WorkRequest request = new WorkRequest(MOST_PIECES);
    long id = ++ids;
    long address = target.address();
    int key = target.remoteKey();
    return switch (work.opcode()) {
      case SEND -> request.send(id);
      case WRITE -> request.write(id, address, key);
      case READ -> request.read(id, address, key);
      case FETCH_AND_ADD -> request.fetchAndAdd(id, address, key, Long.MAX_VALUE - id);
      case COMPARE_AND_SWAP ->
          request.compareAndSwap(id, address, key, wordAt(1 - side, target) + id % 2, id);
      case BIND -> request.bind(id, window(side, work));
      case PROBE -> request.probe(id);
      case RECEIVE -> request.receive(id);
    };
  }

  private Window window(int side, Work bind) {
    return pick(keys.get(side).windows, bind.target().pick()).handle();
  }

  /** Returns what the target holds now, so that half of all swaps take place. */
  private long wordAt(int side, Range target) {
    MemorySegment memory = keys.get(side).memories.bytes(target.memory());
    long offset = Math.clamp(target.offset(), 0, Memories.BYTES - Long.BYTES);
    return memory.get(ValueLayout.JAVA_LONG_UNALIGNED, offset);
  }

  /** Cuts a scatter list down to the entries and the message that both devices take. */
  private List<Piece> fitting(List<Piece> pieces) {
    List<Piece> some = pieces.stream().limit(abilities.limits().maxScatter()).toList();
    int most = Memories.BYTES / Math.max(1, some.size());
    return some.stream().map(it -> new Piece(it.place(), Math.min(it.bytes(), most))).toList();
  }

  private List<Range> scatter(WorkRequest request, int side, List<Piece> pieces) {
    List<Range> ranges = pieces.stream().map(keys.get(side)::local).toList();
    ranges.forEach(range -> request.add(range.address(), range.bytes(), range.localKey()));
    return ranges;
  }
}
