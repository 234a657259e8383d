package dev.twinwire.core.transmit;

import dev.twinwire.core.connection.Connection;
import dev.twinwire.core.flow.FlowControl;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.wire.Greeting;
import dev.twinwire.core.wire.PacketWriter;
import dev.twinwire.core.wire.Wire;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.internal.Bytes;
import java.lang.foreign.MemorySegment;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Packs a connection's frames into packets. One packet is open at a time, and is always the next
 * work: it leaves when it is full, when other work needs the queue, or at the next flush. So the
 * wire has everything in the order in which it was written.
 */
public final class Packets {
  private static final int MOST_PASSING_DATA = 4;

  public final PacketWriter writer = new PacketWriter();
  public final ControlQueue control = new ControlQueue();
  public final SendQueue queue;

  private final FlowControl flow;
  private final Connection connection;
  private int inlineBytes;
  private int packetBytes;
  private int sequence;

  /** The open packet's buffer. */
  private @Nullable Block open;

  /** The end of the open packet, if the device gathers it from a user's memory. */
  private long tailAddress;

  private int tailBytes;
  private int tailKey;

  /** The count of work that includes the latest packet with a message's data. */
  private long dataMark;

  /** Whether data has been refused a credit, and how many control packets have had one since. */
  private boolean dataWaits;

  private int passedData;

  private boolean signOfLifeDue;
  private boolean creditsOverdue;

  public Packets(Connection connection, SendQueue queue, Greeting own) {
    this.queue = queue;
    flow = connection.flow;
    this.connection = connection;
    packetBytes = own.packetBytes();
    sequence = own.firstSequence();
    dataMark = queue.posted();
  }

  public void start(Greeting peer) {
    queue.start();
    inlineBytes = (int) Math.min(connection.queuePair().maxInlineBytes(), queue.reserve().length());
    packetBytes = Math.min(packetBytes, peer.packetBytes());
  }

  /** Returns the size of the largest packet that both ends can handle. */
  public int packetBytes() {
    return packetBytes;
  }

  /**
   * Sees to it that a packet is open with room for this much, or else with all the room that can be
   * had, which is enough for any frame of fixed size. Returns false if that has to wait.
   */
  public boolean reserve(int bytes, boolean forControl) {
    return hasRoomFor(bytes) || openNext(forControl, false);
  }

  /**
   * Reserves for the next fragment of a message, so a packet that leaves is of no use without the
   * next.
   */
  public boolean reserveForFragment(int bytes) {
    return hasRoomFor(bytes) || openNext(false, true);
  }

  /** Reserves for a message that shares its packet with no other. Those before it are its batch. */
  public boolean reserveAlone() {
    return (open != null && writer.isEmpty()) || openNext(false, true);
  }

  private boolean hasRoomFor(int bytes) {
    return open != null && (writer.room() >= bytes || writer.isEmpty());
  }

  /** The packet that was open is held, if that is asked for, for as long as another follows it. */
  private boolean openNext(boolean forControl, boolean together) {
    if (!(together ? holdOpen() : flush())) {
      return false;
    }
    boolean hasCredit = flow.mayOpenPacket(forControl);
    if (!hasCredit || !openPacket()) {
      dataWaits |= !forControl && !hasCredit;
      queue.handOver();
      return false;
    }
    flow.spendPacket();
    dataWaits &= forControl;
    passedData = dataWaits ? passedData + 1 : 0;
    return true;
  }

  /**
   * Returns whether the next packet belongs to data. Control frames go first and may take the last
   * credit, so in a narrow window a stream of them would leave data none.
   */
  public boolean isDataDue() {
    return passedData >= MOST_PASSING_DATA;
  }

  /** Ends the wait of the data that is due, if it can have a packet now. */
  public boolean takeTurnForData() {
    if (!flush() || !queue.hasRoom() || !flow.mayOpenPacket(false)) {
      return false;
    }
    dataWaits = false;
    passedData = 0;
    return true;
  }

  /**
   * Posts a message as an inline packet of its own, if nothing else is under way. Returns false,
   * with nothing changed, if it cannot go so.
   */
  public boolean postInline(long tag, MemorySegment memory, long offset, long length) {
    if (open != null
        || length > inlineBytes - Wire.PACKET_HEADER_BYTES - Wire.ID_FRAME_BYTES
        || !queue.isLone()
        || !flow.mayOpenPacket(false)) {
      return false;
    }
    // The device copies it during the post, so it needs no buffer on loan.
    Block scratch = queue.reserve();
    writer.open(scratch.memory(), scratch.offset(), inlineBytes);
    if (!addMessage(tag, memory, offset, length)) {
      return false;
    }
    writeHeader(Wire.REGULAR);
    if (!queue.postInline(scratch, writer.length(), sequence, false)) {
      return false;
    }
    onPosted(Wire.REGULAR);
    flow.spendPacket();
    dataMark = queue.posted();
    return true;
  }

  /** Adds a MESSAGE frame that has room; false if its memory is gone. */
  public boolean addMessage(long tag, MemorySegment memory, long offset, long length) {
    try {
      Bytes.copy(memory, offset, writer.memory(), writer.payloadOffset(), length);
      Bytes.surfaceFault(memory);
    } catch (IllegalStateException | InternalError arenaClosedOrFileTruncated) {
      return false;
    }
    writer.payloadFrame(Wire.MESSAGE, tag, (int) length);
    return true;
  }

  public boolean isOpen() {
    return open != null;
  }

  /** Notes that a flush has to wait for the open packet. */
  public void markData() {
    dataMark = queue.posted() + 1;
  }

  long dataMark() {
    return dataMark;
  }

  /** Ends the open packet with the next bytes of a request, from where its lease points. */
  public void appendByDevice(Outgoing request, int bytes) {
    writer.seal();
    tailAddress = request.payload.lease.address();
    tailKey = request.payload.lease.localKey();
    tailBytes = bytes;
    queue.attach(request, bytes);
  }

  /** Posts the open packet, and returns whether none is left. */
  public boolean flush() {
    return flush(false);
  }

  boolean flush(boolean moreToCome) {
    if (open != null && queue.hasRoom()) {
      if (queue.isHolding() && tailBytes == 0) {
        hold();
      } else {
        post(open, Wire.REGULAR, moreToCome);
      }
    }
    return queue.handOver() && open == null;
  }

  private boolean holdOpen() {
    return (open != null && tailBytes == 0 && queue.hasRoom() && hold()) || flush();
  }

  private boolean hold() {
    writeHeader(Wire.REGULAR);
    if (!queue.hold(writer.length(), writer.length() <= inlineBytes, sequence)) {
      return false;
    }
    onPosted(Wire.REGULAR);
    open = null;
    return true;
  }

  /** Has the device confirm the unsignaled packets, unless other work is going to. */
  public void askForConfirmation() {
    if (!queue.isEmpty() && queue.isIdle() && flush() && queue.isIdle()) {
      postWork(queue.blank().probe(queue.workId));
    }
  }

  /** Posts other work, which the caller has put together after a successful {@link #flush}. */
  public boolean postWork(WorkRequest work) {
    if (queue.post(work, sequence)) {
      return true;
    }
    queue.abandonNext();
    return false;
  }

  /** Has a packet sent soon, even an empty one, so that the peer sees this worker at work. */
  public void giveSignOfLife() {
    signOfLifeDue = true;
  }

  /** Flushes, and returns the credits that the peer cannot do without. */
  public void flushAndReturnCredits() {
    if (open == null
        && (signOfLifeDue || flow.mustReturnBudget())
        && control.isEmpty()
        && !isDataDue()) {
      signOfLifeDue &= !reserve(0, true);
    }
    if (flush()
        && flow.mustReturnPackets()
        && queue.hasRoom()
        && openPacket()
        && !post(Objects.requireNonNull(open), Wire.CREDITS_ONLY, false)) {
      open = null;
      queue.abandonNext();
    }
    creditsOverdue = signOfLifeDue || flow.mustReturnPackets() || flow.mustReturnBudget();
  }

  /**
   * Lets credits go first that found no room last time. Reads and writes carry none, and a stream
   * of them would take each place in the queue as it came free.
   */
  public void returnOverdueCredits() {
    if (creditsOverdue) {
      flushAndReturnCredits();
    }
  }

  private boolean openPacket() {
    Block buffer = queue.takeBuffer();
    if (buffer == null) {
      return false;
    }
    open = buffer;
    writer.open(buffer.memory(), buffer.offset(), (int) Math.min(buffer.length(), packetBytes));
    return true;
  }

  private boolean post(Block buffer, int kind, boolean moreToCome) {
    writeHeader(kind);
    if (tailBytes == 0 && writer.length() <= inlineBytes) {
      if (!queue.postInline(buffer, writer.length(), sequence, moreToCome)) {
        return false;
      }
      queue.releaseNextBuffer();
    } else if (!postFromMemory(buffer, moreToCome)) {
      return false;
    }
    onPosted(kind);
    open = null;
    tailBytes = 0;
    return true;
  }

  private boolean postFromMemory(Block buffer, boolean moreToCome) {
    WorkRequest work =
        queue.blank().send(queue.workId).add(buffer.address(), writer.length(), buffer.localKey());
    if (tailBytes > 0) {
      work.add(tailAddress, tailBytes, tailKey);
    }
    return queue.post(moreToCome ? work.withMoreToCome() : work, sequence);
  }

  private void writeHeader(int kind) {
    if (flow.owesNothing()) {
      writer.header(kind, 0, 0, 0, sequence);
      return;
    }
    boolean budget = returnsBudget(kind);
    writer.header(
        kind,
        flow.packetsOwed(),
        budget ? flow.messagesOwed() : 0,
        budget ? flow.bytesOwed() : 0,
        sequence);
  }

  private void onPosted(int kind) {
    if (!flow.owesNothing()) {
      flow.returned(returnsBudget(kind));
    }
    sequence++;
  }

  /** Messages are not paid back while their answers queue here, which bounds that queue. */
  private boolean returnsBudget(int kind) {
    return kind == Wire.REGULAR && control.isEmpty();
  }
}
