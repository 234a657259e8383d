package dev.twinwire.core.transmit;

import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.device.Nic;
import dev.twinwire.core.device.Staging;
import dev.twinwire.core.device.WorkBudget;
import dev.twinwire.core.device.WorkId;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.stats.Counters;
import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.Trait;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import org.jspecify.annotations.Nullable;

/**
 * A queue pair's outstanding work, in the order in which it completes. All of it is signaled, so
 * whatever waits for room here is woken by a completion of its own connection.
 */
public final class SendQueue {
  /** Bulk work in flight is capped, so that a cancel never queues behind much of it. */
  private static final int CHUNKS_IN_FLIGHT = 8;

  /** InfiniBand's largest packet. Once work of this length has passed, the MTU is in order. */
  private static final int LARGEST_MTU = 4096;

  /** A packet of up to this length fits Ethernet's usual MTU. */
  private static final int USUAL_MTU = 1024;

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
  }

  /** The id of all its work, which completes in order. */
  public final long workId;

  final int chunkBytes;

  private final Connection connection;
  private final WorkBudget budget;
  private final Staging staging;
  private final Counters counters;
  private final int depth;
  private final Block reserve;
  private final Work[] ring;
  private boolean reserveInUse;
  private long bulkBytes;

  /** Whether the device drives the wire itself, and no work of the largest MTU has passed yet. */
  private boolean suspectsMtu;

  private long longestPassed;

  /** Counts of work: posted, with a completion of any status, and known to have succeeded. */
  private long posted;

  private long completed;
  private long confirmed;

  public SendQueue(
      Connection connection,
      Block reserve,
      int depth,
      WorkBudget budget,
      Staging staging,
      Nic nic,
      Counters counters) {
    this.connection = connection;
    this.reserve = reserve;
    this.budget = budget;
    this.staging = staging;
    this.counters = counters;
    workId = WorkId.send(connection.serial);
    chunkBytes = nic.sizing().chunkBytes();
    this.depth = depth;
    posted = connection.origin;
    completed = posted;
    confirmed = posted;
    suspectsMtu = nic.traits().contains(Trait.ANSWERS_WITHOUT_HOST);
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

  public boolean isIdle() {
    return posted == completed;
  }

  /** Returns how much of the worker's spare work it has borrowed. */
  public int borrowed() {
    return (int) Math.max(0, posted - completed - 1);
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

  /** Posts the next work. If refused, it is tried again later. */
  boolean post(WorkRequest description, int sequence) {
    if (!connection.transmits()) {
      return false;
    }
    try {
      if (!budget.post(connection.queuePair, description, !isIdle())) {
        connection.markReady();
        return false;
      }
    } catch (TransportException e) {
      connection.onComplaint("the device refused work for it: " + e.getMessage());
      return false;
    }
    Work work = next();
    Opcode opcode = description.opcode();
    work.fetches =
        opcode == Opcode.READ
            || opcode == Opcode.COMPARE_AND_SWAP
            || opcode == Opcode.FETCH_AND_ADD;
    work.sequence = sequence;
    work.length = suspectsMtu ? description.totalLength() : 0;
    if (description.isInline()) {
      releaseBuffer(work);
    }
    posted++;
    return true;
  }

  /** Handles a completion. Failed work stays on record, since the peer may yet confirm it. */
  public void onCompletion(WorkStatus status) {
    Work work = at(completed++);
    budget.giveBack(isIdle() ? 0 : 1);
    if (status != WorkStatus.SUCCESS) {
      connection.onWorkFailed(status, explain(work, status));
    } else if (confirmed == completed - 1) {
      if (work.length > longestPassed) {
        longestPassed = work.length;
        suspectsMtu &= longestPassed < LARGEST_MTU;
      }
      confirm(work);
    }
  }

  private String explain(Work work, WorkStatus status) {
    if (status == WorkStatus.RETRY_EXCEEDED
        && suspectsMtu
        && work.length > Math.max(USUAL_MTU, longestPassed)) {
      return ", for %d bytes, and no more than %d have ever got through; unless the peer has died, check that both hosts and every switch between them have the same MTU"
          .formatted(work.length, longestPassed);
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
    completed = posted;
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
    int slot = (int) index & (ring.length - 1);
    if (ring[slot] == null) {
      ring[slot] = new Work();
    }
    return ring[slot];
  }
}
