package dev.twinwire.sim;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.WorkStatus;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the peer's requests as their packets arrive, and answers them in order. Reads are
 * answered packet by packet, one in each run, so later requests can change what they fetch.
 */
final class Responder extends Task {
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());
  private static final long NOTHING = -1;

  private final SimQueuePair queuePair;
  private final Completer completer;
  private final Fabric fabric;

  /** Reads in progress, as their requests, and the answers that wait behind them. */
  private final ArrayDeque<Packet> backlog = new ArrayDeque<>(2);

  private final byte[] word = new byte[Long.BYTES];
  private long expectedSequence;
  private long expectedOffset;
  private @Nullable Work filling;
  private WorkStatus fillingFate = WorkStatus.FLUSHED;

  Responder(SimQueuePair queuePair, Completer completer) {
    this.queuePair = queuePair;
    this.completer = completer;
    fabric = queuePair.process.fabric;
  }

  /** Returns false if the packet was dropped or refused. */
  boolean receive(Packet request) {
    if (request.sequence != expectedSequence || request.offset != expectedOffset) {
      return false; // Sent before its sender heard of an RNR or an error.
    }
    // Only a write's last packet carries its immediate, so the others land without a receive.
    if (filling == null
        && (request.opcode == Opcode.SEND || (request.hasImmediate && request.isLast()))) {
      filling = queuePair.receives.take();
      if (filling == null) {
        expectedOffset = 0;
        answer(fabric.newPacket(Packet.Type.RNR, request.sequence));
        return false;
      }
    }
    WorkStatus status =
        switch (request.opcode) {
          case SEND -> fill(request, Objects.requireNonNull(filling));
          case READ -> startRead(request);
          case COMPARE_AND_SWAP, FETCH_AND_ADD -> runAtomic(request);
          default -> write(request);
        };
    if (status != WorkStatus.SUCCESS) {
      expectedSequence = NOTHING;
      answer(refusal(request, status));
      return false;
    }
    expectedOffset = request.isLast() ? 0 : expectedOffset + request.bytes;
    expectedSequence += request.isLast() ? 1 : 0;
    return true;
  }

  private WorkStatus fill(Packet request, Work receive) {
    if (request.offset + request.bytes > receive.length) {
      fillingFate = queuePair.process.temper().tooLongAtReceiver();
      return queuePair.process.temper().tooLongAtSender();
    }
    if (!receive.transfer(queuePair.receives.domain, request, true)) {
      fillingFate = queuePair.process.temper().badReceiveKey();
      return WorkStatus.REMOTE_OPERATION_ERROR;
    }
    return placed(request);
  }

  private WorkStatus write(Packet request) {
    if (request.bytes > 0) {
      SimRegion region = reach(request, Access.REMOTE_WRITE);
      if (region == null) {
        fillingFate = queuePair.process.temper().refusedWriteAtReceiver();
        return WorkStatus.REMOTE_ACCESS_ERROR;
      }
      region.dma(request.remoteAddress + request.offset, request.data, 0, request.bytes, true);
    }
    return placed(request);
  }

  private WorkStatus placed(Packet request) {
    if (request.isLast()) {
      Work receive = filling;
      if (receive != null) {
        filling = null;
        receive.length = request.total;
        receive.hasImmediate = request.hasImmediate;
        receive.immediate = request.immediate;
        completer.finish(receive, WorkStatus.SUCCESS);
      }
      answer(fabric.newPacket(Packet.Type.ACK, request.sequence));
    }
    return WorkStatus.SUCCESS;
  }

  private WorkStatus startRead(Packet request) {
    if (request.total == 0) {
      return placed(request);
    }
    if (reach(request, Access.REMOTE_READ) == null) {
      return WorkStatus.REMOTE_ACCESS_ERROR;
    }
    Packet read = fabric.newPacket(Packet.Type.REQUEST, request.sequence);
    read.total = request.total;
    read.remoteAddress = request.remoteAddress;
    read.remoteKey = request.remoteKey;
    backlog.add(read);
    kick();
    return WorkStatus.SUCCESS;
  }

  private WorkStatus runAtomic(Packet request) {
    if (request.remoteAddress % Long.BYTES != 0
        || !queuePair.domain.device.limits().has(Capability.ATOMICS)) {
      return WorkStatus.REMOTE_INVALID_REQUEST;
    }
    SimRegion region = reach(request, Access.REMOTE_ATOMIC);
    if (region == null) {
      return WorkStatus.REMOTE_ACCESS_ERROR;
    }
    Packet result = data(request, 0);
    region.dma(request.remoteAddress, result.data, 0, Long.BYTES, false);
    long old = (long) WORD.get(result.data, 0);
    boolean adds = request.opcode == Opcode.FETCH_AND_ADD;
    if (adds || old == request.operand) {
      WORD.set(word, 0, adds ? old + request.operand : request.swap);
      region.dma(request.remoteAddress, word, 0, Long.BYTES, true);
    }
    answer(result);
    return WorkStatus.SUCCESS;
  }

  private @Nullable SimRegion reach(Packet request, Access right) {
    return queuePair.domain.remote(
        queuePair, request.remoteKey, request.remoteAddress, request.total, right);
  }

  private Packet data(Packet request, long offset) {
    Packet packet = fabric.newPacket(Packet.Type.DATA, request.sequence);
    packet.total = request.total;
    return packet.carry(offset, queuePair.route().link().mtu());
  }

  private Packet refusal(Packet request, WorkStatus status) {
    Packet packet = fabric.newPacket(Packet.Type.NAK, request.sequence);
    packet.status = status;
    return packet;
  }

  private void answer(Packet packet) {
    if (backlog.isEmpty()) {
      emit(packet);
    } else {
      backlog.add(packet);
    }
  }

  private void emit(Packet packet) {
    queuePair.route().answers().send(packet);
    if (packet.type != Packet.Type.NAK) {
      return;
    }
    if (fillingFate == WorkStatus.FLUSHED && queuePair.process.temper().reportsResponderErrors()) {
      queuePair.failWith("it refused a request of its peer: " + packet.status);
    } else if (filling == null) {
      queuePair.failQuietly();
    } else {
      queuePair.enterError();
    }
  }

  void kick() {
    if (!backlog.isEmpty() && !queuePair.route().answers().isFull()) {
      queuePair.world.kick(this, Pace.Stage.PACKET);
    }
  }

  @Override
  boolean isBlocked() {
    return queuePair.process.node.faults.stalled;
  }

  @Override
  void run() {
    Packet first = backlog.element();
    if (first.type == Packet.Type.REQUEST) {
      continueRead(first);
    } else {
      emit(backlog.remove());
    }
    kick();
  }

  /** The key is checked for every packet, since it may be revoked in mid-read. */
  private void continueRead(Packet read) {
    SimRegion region = reach(read, Access.REMOTE_READ);
    if (region == null) {
      emit(refusal(read, WorkStatus.REMOTE_ACCESS_ERROR));
      return;
    }
    Packet packet = data(read, read.offset);
    read.offset += packet.bytes;
    if (packet.isLast()) {
      backlog.remove();
    }
    region.dma(read.remoteAddress + packet.offset, packet.data, 0, packet.bytes, false);
    emit(packet);
    if (packet.isLast()) {
      fabric.recycle(read);
    }
  }

  void flush() {
    backlog.clear();
    queuePair.world.cancel(this);
    Work receive = filling;
    if (receive != null) {
      filling = null;
      if (fillingFate == WorkStatus.FLUSHED && queuePair.losesHalfFilledReceive()) {
        queuePair.receives.slots.free(1);
      } else {
        completer.finish(receive, fillingFate);
      }
    }
  }
}
