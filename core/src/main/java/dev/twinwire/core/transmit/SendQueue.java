package dev.twinwire.core.transmit;

import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.device.Staging;
import dev.twinwire.core.device.WorkBudget;
import dev.twinwire.core.device.WorkId;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A queue pair's outstanding work, in the order in which it completes: a run of <em>quiet</em>
 * packets, then signaled work, and last packets that are <em>held</em> for one post together.
 *
 * <p>A quiet packet is unsignaled, inline, and posted only while nothing signaled is outstanding.
 * So it holds no buffer and needs no record. It borrows from the worker's budget, and the run takes
 * at most half of the queue, so there is always room for the signaled work whose completion ends
 * the run. Whatever waits for room therefore waits behind signaled work, and is woken by it.
 *
 * <p>Whatever waits for a quiet packet posts a probe behind it. Only a device that answers without
 * its host has quiet packets, because elsewhere that probe would need the peer to make progress.
 *
 * <p>Quiet packets save a completion each, and on a NIC its DMA. A run has at most 15. All runs
 * together borrow at most half of the worker's spare work, so many endpoints that each send a
 * little cannot use it up. Any signaled work ends a run, including a keepalive's probe.
 */
public final class SendQueue {
  /** Bulk work in flight is capped, so that a cancel never queues behind much of it. */
  private static final int CHUNKS_IN_FLIGHT = 8;

  private static final int LONGEST_QUIET_RUN = 15;

  /** What one work request holds. */
  private static final class Work {
    @Nullable Outgoing request;
    @Nullable Block buffer;

    /** Whether it needs the peer's answer, and not just to arrive. */
    boolean fetches;

    long position;
    int bytes;

    /** All that it moves, a packet's header included. */
    long length;

    /** The sequence number of this packet, or of the next if it is none. */
    int sequence;

    /** Whether a packet that is held goes inline. */
    boolean inline;
  }

  /** The id of all its signaled work, which completes in order. */
  public final long workId;

  final int chunkBytes;

  private final Connection connection;
  private final WorkBudget budget;
  private final Staging staging;
  private final Counters counters;
  private final Block reserve;

  /** These depend on the path, and are set by {@link #start}. */
  private int depth;

  private int mostQuiet;
  private MtuSuspicion mtu = new MtuSuspicion(false);
  private Work[] ring = new Work[1];

  private boolean reserveInUse;
  private long bulkBytes;

  /** Counts of work: posted, with a completion of any status, and known to have succeeded. */
  private long posted;

  private long completed;
  private long confirmed;

  /** The count of work whose record is the ring's first. */
  private long base;

  private int quiet;
  private int firstQuietSequence;
  private long lastQuietPoll;

  /** How many more packets to signal, because a flush is likely to follow each. */
  private int signalsOwed;

  private int held;

  /** Whether the probe of {@link #beforeDrain} is outstanding. It is in no count. */
  private boolean closingProbe;

  public SendQueue(
      Connection connection, Block reserve, WorkBudget budget, Staging staging, Counters counters) {
    this.connection = connection;
    this.reserve = reserve;
    this.budget = budget;
    this.staging = staging;
    this.counters = counters;
    workId = WorkId.send(connection.serial);
    chunkBytes = connection.outfit().nic().sizing().chunkBytes();
    posted = connection.origin;
    completed = posted;
    confirmed = posted;
    base = posted;
  }

  /** Fits it to the connection's queue pair, before the first work. */
  void start() {
    depth = connection.outfit().queues().sendDepth();
    boolean answersAlone = connection.outfit().nic().answersWithoutHost();
    mtu = new MtuSuspicion(answersAlone);
    mostQuiet = answersAlone ? Math.min(LONGEST_QUIET_RUN, depth / 2) : 0;
    // One more than the depth, for the work that is being put together.
    ring = new Work[Integer.highestOneBit(depth) * 2];
  }

  /** See {@link WorkBudget#blank}. */
  public WorkRequest blank() {
    return budget.blank();
  }

  long posted() {
    return posted;
  }

  long confirmed() {
    return confirmed;
  }

  public long outstanding() {
    return posted - completed;
  }

  /** Returns whether nothing is outstanding that will give a completion. */
  public boolean isIdle() {
    return posted - completed == quiet;
  }

  /** Returns whether all its work is known to have ended. */
  public boolean isEmpty() {
    return posted == completed && !closingProbe;
  }

  /** Returns whether it has drained, given that it takes no more work. */
  public boolean isDrained() {
    return posted - completed == quiet + held && !closingProbe;
  }

  /** Returns whether a packet would be on its own, and so has no reason to wait for company. */
  public boolean isLone() {
    return isIdle() && (quiet == 0 || lastQuietPoll != budget.polls());
  }

  /** Returns how much of the worker's spare work it has borrowed. */
  public int borrowed() {
    int outstanding = (int) (posted - completed) + (closingProbe ? 1 : 0);
    return outstanding == quiet ? quiet : outstanding - 1;
  }

  public boolean hasRoom() {
    return isIdle() || (posted - completed < depth && budget.spare() > 0);
  }

  boolean hasRoomForBulk() {
    return hasRoom() && bulkBytes < (long) CHUNKS_IN_FLIGHT * chunkBytes;
  }

  /**
   * Returns the endpoint's own buffer, which is unused while the queue is idle and no packet is
   * open.
   */
  Block reserve() {
    return reserve;
  }

  /** Returns the record of the work that will be posted next. */
  private Work next() {
    return at(posted);
  }

  /** Gives the next work a buffer. There is always one when the queue is idle. */
  public @Nullable Block takeBuffer() {
    Block buffer = staging.take();
    if (buffer == null && !reserveInUse) {
      counters.hit(Probe.RESERVE_BUFFER_USED);
      reserveInUse = true;
      buffer = reserve;
    }
    next().buffer = buffer;
    return buffer;
  }

  private void releaseBuffer(Work work) {
    Block buffer = work.buffer;
    if (buffer == null) {
      return;
    }
    work.buffer = null;
    if (reserve.equals(buffer)) {
      reserveInUse = false;
    } else {
      staging.give(buffer);
    }
  }

  /** Makes the next work hold a request's memory, from its current position on. */
  public void attach(Outgoing request, int bytes) {
    Work work = next();
    work.request = request;
    work.position = request.position();
    work.bytes = bytes;
    request.advance(bytes);
    request.payload.lendToDevice();
    bulkBytes += bytes;
  }

  /** Undoes {@link #attach} and {@link #takeBuffer} for work that was not posted. */
  void abandonNext() {
    Work work = next();
    if (work.request != null) {
      work.request.advance(-work.bytes);
    }
    detach(work);
  }

  /** Has the next packets signaled, since somebody has waited for a confirmation. */
  void expectFlushes() {
    signalsOwed = 2;
  }

  /** Posts the next work, a packet that goes inline. If refused, it is tried again later. */
  boolean postInline(Block buffer, int length, int sequence, boolean moreToCome) {
    boolean unsignaled =
        quiet < mostQuiet
            && signalsOwed == 0
            && isIdle()
            && budget.hasSpareForUnsignaled()
            && connection.isInService();
    WorkRequest work =
        blank()
            .send(unsignaled ? WorkId.unsignaled(workId, quiet + 1) : workId)
            .inline(buffer.memory(), buffer.offset(), length);
    if (moreToCome) {
      work.withMoreToCome();
    }
    if (!unsignaled) {
      signalsOwed = Math.max(0, signalsOwed - 1);
      return post(work, sequence);
    }
    if (!tryPost(work.unsignaled())) {
      return false;
    }
    firstQuietSequence = sequence - quiet++;
    if (quiet == mostQuiet) {
      counters.hit(Probe.UNSIGNALED_RUN_FULL);
    }
    lastQuietPoll = budget.polls();
    budget.lend();
    // Its record, if it has taken one, serves the next work.
    base++;
    posted++;
    return true;
  }

  /** Gives back the buffer of a packet that was posted inline. */
  void releaseNextBuffer() {
    releaseBuffer(next());
  }

  /** Posts the next work. If refused, it is tried again later. */
  boolean post(WorkRequest description, int sequence) {
    if (!connection.transmits() || !handOver() || !tryPost(description)) {
      return false;
    }
    Opcode opcode = description.opcode();
    Work work = record(sequence, mtu.isOpen() ? description.totalLength() : 0);
    work.fetches =
        opcode == Opcode.READ
            || opcode == Opcode.COMPARE_AND_SWAP
            || opcode == Opcode.FETCH_AND_ADD;
    if (description.isInline()) {
      releaseBuffer(work);
    }
    return true;
  }

  boolean isHolding() {
    return held > 0;
  }

  /**
   * Counts the next work as posted, a packet in its buffer, but keeps it until {@link #handOver}.
   */
  boolean hold(int length, boolean inline, int sequence) {
    if (!connection.transmits() || (held == WorkBudget.BATCH && !handOver())) {
      return false;
    }
    record(sequence, length).inline = inline;
    held++;
    return true;
  }

  /** Posts what is held, and returns whether none is left. */
  boolean handOver() {
    return held == 0 || (connection.transmits() && postHeld());
  }

  private boolean postHeld() {
    for (int place = 0; place < held; place++) {
      Work work = at(posted - held + place);
      Block buffer = Objects.requireNonNull(work.buffer);
      WorkRequest description = budget.blank(place).send(workId);
      if (work.inline) {
        description.inline(buffer.memory(), buffer.offset(), (int) work.length);
      } else {
        description.add(buffer.address(), (int) work.length, buffer.localKey());
      }
    }
    try {
      for (int taken = budget.postBatch(connection.queuePair(), held); taken > 0; taken--) {
        Work work = at(posted - held--);
        if (work.inline) {
          releaseBuffer(work);
        }
      }
    } catch (TransportException e) {
      complain(e);
    }
    if (held > 0) {
      counters.hit(Probe.BATCH_CUT_SHORT);
      connection.markReady();
    }
    return held == 0;
  }

  private boolean tryPost(WorkRequest description) {
    try {
      if (budget.post(connection.queuePair(), description)) {
        return true;
      }
      connection.markReady();
    } catch (TransportException e) {
      complain(e);
    }
    return false;
  }

  private void complain(TransportException e) {
    connection.onComplaint("the device refused work for it: " + e.getMessage());
  }

  /** Counts the next work as posted and signaled. */
  private Work record(int sequence, long length) {
    if (!isIdle()) {
      budget.lend();
    }
    Work work = at(posted++);
    work.fetches = false;
    work.sequence = sequence;
    work.length = length;
    return work;
  }

  /**
   * Sees to it that the drain shows what became of the quiet packets. Those that had not arrived
   * complete as failed, which they have all done once a probe behind them has completed.
   */
  public void beforeDrain() {
    try {
      closingProbe =
          quiet > 0 && isIdle() && budget.post(connection.queuePair(), blank().probe(workId));
    } catch (TransportException alreadyInTheErrorState) {
      // They stay unconfirmed.
    }
  }

  /** Handles a completion. Failed work stays on record, since the peer may yet confirm it. */
  public void onCompletion(long id, WorkStatus status) {
    int borrowed = borrowed();
    if (quiet > 0) {
      int place = WorkId.slot(id);
      endQuietRun(place == 0 ? quiet : place - 1);
    }
    if (posted == completed) {
      closingProbe = false;
      budget.giveBack(borrowed);
      return;
    }
    Work work = at(completed++);
    budget.giveBack(borrowed - borrowed());
    if (status != WorkStatus.SUCCESS) {
      connection.onWorkFailed(status, explain(work, status));
    } else if (confirmed == completed - 1) {
      mtu.onPassed(work.length);
      confirm(work);
      if (confirmed == posted && next().buffer == null && next().request == null) {
        // Starting over keeps a queue that is seldom deep to a few records.
        base = posted;
      }
    }
  }

  /** Confirms so many of the quiet packets. The others get records, as if they were signaled. */
  private void endQuietRun(int arrived) {
    for (int place = arrived; place < quiet; place++) {
      counters.hit(Probe.UNSIGNALED_PACKET_IN_DOUBT);
      Work work = at(completed + place);
      work.fetches = false;
      work.sequence = firstQuietSequence + place;
      work.length = 0;
    }
    quiet = 0;
    completed += arrived;
    confirmed += arrived;
  }

  private String explain(Work work, WorkStatus status) {
    if (status == WorkStatus.RETRY_EXCEEDED) {
      return mtu.explain(work.length);
    }
    if (status == WorkStatus.LOCAL_PROTECTION_ERROR
        && work.request != null
        && work.request.payload.lease.onFault()) {
      return ", because a request's arena was closed, or its file cut short, at this end";
    }
    return "";
  }

  /**
   * Settles what is left, once the queue pair is destroyed. A peer's goodbye proves that the
   * packets before the one that it names arrived, and the writes before those, whatever became of
   * their acknowledgements.
   */
  public void settle(boolean peerSaidGoodbye, int firstUnreceived) {
    budget.giveBack(borrowed());
    endQuietRun(0);
    completed = posted;
    held = 0;
    closingProbe = false;
    boolean unbroken = peerSaidGoodbye;
    for (long index = confirmed; index < posted; index++) {
      Work work = at(index);
      unbroken &= work.sequence - firstUnreceived < 0 && !work.fetches;
      if (unbroken) {
        confirm(work);
      } else {
        detach(work);
      }
    }
    detach(next());
    reserve.free();
  }

  private void confirm(Work work) {
    confirmed++;
    Outgoing request = work.request;
    if (request != null && work.buffer != null) {
      request.collect(work.buffer, work.position, work.bytes);
    }
    detach(work);
    if (request != null && !request.payload.isInFlight()) {
      request.onDrained();
    }
  }

  private void detach(Work work) {
    releaseBuffer(work);
    if (work.request != null) {
      work.request.payload.takeBackFromDevice();
      work.request = null;
      bulkBytes -= work.bytes;
    }
  }

  private Work at(long index) {
    int slot = (int) (index - base) & (ring.length - 1);
    if (ring[slot] == null) {
      ring[slot] = new Work();
    }
    return ring[slot];
  }
}
