package dev.twinwire.core.engine;

import dev.twinwire.Status;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.pool.Block;
import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.WorkStatus;
import org.jspecify.annotations.Nullable;

/**
 * A queue pair's outstanding work, in the order in which it completes. All of it is signaled, so
 * whatever waits for room here is woken by a completion of its own connection.
 */
final class SendQueue {
  private static final int RESERVE_BYTES = 512;

  /** Bulk work in flight is capped, so that a cancel never queues behind much of it. */
  private static final int CHUNKS_IN_FLIGHT = 8;

  /** What one work request holds. */
  static final class Work {
    @Nullable Request request;
    @Nullable Block buffer;

    /** Whether it needs the peer's answer, and not just to arrive. */
    boolean fetches;

    long position;
    int bytes;

    /** The sequence number of this packet, or of the next if it is none. */
    int sequence;
  }

  private final Engine engine;
  private final Connection connection;
  private final QueuePair queuePair;
  private final Block reserve;
  private final Work[] ring;
  private boolean reserveInUse;
  private long bulkBytes;

  /** Counts of work: posted, with a completion of any status, and known to have succeeded. */
  private long posted;

  private long completed;
  private long confirmed;

  SendQueue(Engine engine, Connection connection, QueuePair queuePair, Block reserve) {
    this.engine = engine;
    this.connection = connection;
    this.queuePair = queuePair;
    this.reserve = reserve;
    // One more than the depth, for the work that is being put together.
    ring = new Work[Integer.highestOneBit(engine.sizing.sendDepth()) * 2];
  }

  static Block allocateReserve(Engine engine) {
    return engine.memory.wire.allocate(Math.min(RESERVE_BYTES, engine.sizing.packetBytes()));
  }

  long posted() {
    return posted;
  }

  long confirmed() {
    return confirmed;
  }

  boolean isIdle() {
    return posted == completed;
  }

  /** Returns how much of the worker's spare work it has borrowed. */
  int borrowed() {
    return (int) Math.max(0, posted - completed - 1);
  }

  boolean hasRoom() {
    return isIdle() || (posted - completed < engine.sizing.sendDepth() && engine.spareWork > 0);
  }

  boolean hasRoomForBulk() {
    return hasRoom() && bulkBytes < (long) CHUNKS_IN_FLIGHT * engine.sizing.chunkBytes();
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
  @Nullable Block takeBuffer() {
    Block buffer = engine.staging.take();
    if (buffer == null && !reserveInUse) {
      engine.counters.hit(Probe.RESERVE_BUFFER_USED);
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
      engine.staging.give(buffer);
    }
  }

  /** Makes the next work hold a request's memory, from its current position on. */
  void attach(Request request, int bytes) {
    Work work = next();
    work.request = request;
    work.position = request.position;
    work.bytes = bytes;
    request.position += bytes;
    request.outstanding++;
    bulkBytes += bytes;
  }

  /** Undoes {@link #attach} and {@link #takeBuffer} for work that was not posted. */
  void abandonNext() {
    Work work = next();
    if (work.request != null) {
      work.request.position = work.position;
    }
    detach(work);
  }

  /** Posts the engine's work request as the next work. If refused, it is tried again later. */
  boolean post(int sequence) {
    if (!connection.lifecycle.transmits()) {
      return false;
    }
    try {
      if (queuePair.post(engine.batch, 1) == 0) {
        engine.noteRefusal();
        connection.markReady();
        return false;
      }
    } catch (TransportException e) {
      connection.lifecycle.fail(
          Status.PEER_FAILED, "the device refused work for it: " + e.getMessage());
      return false;
    }
    Work work = next();
    Opcode opcode = engine.workRequest.opcode();
    work.fetches =
        opcode == Opcode.READ
            || opcode == Opcode.COMPARE_AND_SWAP
            || opcode == Opcode.FETCH_AND_ADD;
    work.sequence = sequence;
    if (engine.workRequest.isInline()) {
      releaseBuffer(work);
    }
    engine.spareWork -= isIdle() ? 0 : 1;
    posted++;
    engine.notePost();
    return true;
  }

  /** Handles a completion. Failed work stays on record, since the peer may yet confirm it. */
  void onCompletion(WorkStatus status) {
    Work work = at(completed++);
    engine.spareWork += isIdle() ? 0 : 1;
    if (status != WorkStatus.SUCCESS) {
      connection.lifecycle.onWorkFailed(status);
    } else if (confirmed == completed - 1) {
      confirm(work);
    }
  }

  /**
   * Settles what is left, once the queue pair is destroyed. A peer's goodbye proves that the
   * packets before the one that it names arrived, and the writes before those, whatever became of
   * their acknowledgements.
   */
  void settle(boolean peerSaidGoodbye, int firstUnreceived) {
    engine.spareWork += borrowed();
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
    Request request = work.request;
    if (request != null && work.buffer != null) {
      connection.oneSided.collect(request, work.buffer, work.position, work.bytes);
    }
    detach(work);
    if (request != null && request.outstanding == 0) {
      if (request.kind == Request.Kind.SEND) {
        connection.sender.onDrained(request);
      } else {
        connection.oneSided.onDrained(request);
      }
    }
  }

  private void detach(Work work) {
    releaseBuffer(work);
    if (work.request != null) {
      work.request.outstanding--;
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
