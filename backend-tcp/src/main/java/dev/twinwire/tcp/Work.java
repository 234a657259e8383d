package dev.twinwire.tcp;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import org.jspecify.annotations.Nullable;

/** A pooled copy of a posted request, or a peer's request that is being served. */
final class Work {
  /** How far a request of the send queue has come. */
  enum Stage {
    QUEUED,
    SENDING,
    SENT,
    /** A bind that has taken effect, and completes when its turn comes. */
    BOUND
  }

  final Scatter scatter = new Scatter();
  @Nullable Work next;
  Opcode opcode = Opcode.PROBE;
  Stage stage = Stage.QUEUED;

  /** Why it cannot succeed, once that is known. */
  @Nullable WorkStatus failure;

  long id;
  int length;

  /** How many bytes of the answer to a read or atomic have been announced. */
  int answered;

  /** The place of a peer's request in its sequence. */
  int sequence;

  boolean signaled;
  boolean fenced;
  boolean hasImmediate;
  int immediate;
  long remoteAddress;
  int remoteKey;
  long operand;
  long swap;
  @Nullable TcpWindow window;

  /** Set while the answer to an atomic waits for another device. */
  @Nullable DelegatedAtomic delegate;

  boolean isInline;
  byte[] inline = {};

  /** Copies a request for the send queue that has been checked. */
  void copy(WorkRequest request, KeyTable keys) {
    opcode = request.opcode();
    id = request.id();
    boolean moves = opcode != Opcode.PROBE && opcode != Opcode.BIND;
    length = moves ? (int) Math.min(request.totalLength(), Integer.MAX_VALUE) : 0;
    signaled = request.isSignaled();
    fenced = request.isFenced();
    hasImmediate = carriesData() && request.hasImmediate();
    immediate = hasImmediate ? request.immediate() : 0;
    remoteAddress = request.remoteAddress();
    remoteKey = request.remoteKey();
    operand = request.operand();
    swap = request.swap();
    isInline = request.isInline();
    if (isInline) {
      copyInline(request);
    } else {
      copyScatter(request, keys, carriesData() ? null : Access.LOCAL_WRITE);
    }
  }

  /** Copies the little that a receive has. */
  void copyReceive(WorkRequest request, KeyTable keys) {
    opcode = Opcode.RECEIVE;
    id = request.id();
    length = (int) Math.min(request.totalLength(), Integer.MAX_VALUE);
    hasImmediate = false;
    copyScatter(request, keys, Access.LOCAL_WRITE);
  }

  private void copyScatter(WorkRequest request, KeyTable keys, @Nullable Access right) {
    scatter.reset(keys, right, 0);
    for (int i = 0; i < request.entries(); i++) {
      scatter.add(request.address(i), request.length(i), request.localKey(i));
    }
  }

  private void copyInline(WorkRequest request) {
    if (inline.length < length) {
      inline = new byte[TcpDevice.MAX_INLINE_BYTES];
    }
    MemorySegment.copy(
        request.inlineMemory(), ValueLayout.JAVA_BYTE, request.inlineOffset(), inline, 0, length);
  }

  boolean carriesData() {
    return opcode == Opcode.SEND || opcode == Opcode.WRITE;
  }

  boolean isAtomic() {
    return opcode == Opcode.COMPARE_AND_SWAP || opcode == Opcode.FETCH_AND_ADD;
  }

  /** Returns whether the peer answers it with data. */
  boolean fetches() {
    return opcode == Opcode.READ || isAtomic();
  }
}
