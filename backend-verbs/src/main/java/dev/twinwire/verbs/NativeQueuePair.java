package dev.twinwire.verbs;

import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.verbs.Structs.Qp;
import dev.twinwire.verbs.Structs.QpAttr;
import dev.twinwire.verbs.Structs.QpInitAttr;
import java.lang.foreign.Arena;

/** The creation and state changes of an {@code ibv_qp}. */
record NativeQueuePair(long handle, int number, int maxInlineBytes) {
  /**
   * No verb tells a device's inline limit, and no one error number means that it was passed. So
   * after any refusal, smaller sizes are tried in steps of this.
   */
  private static final int INLINE_STEP_BYTES = 32;

  /** Creates a queue pair in the INIT state. The shared queue is 0 if there is none. */
  static NativeQueuePair create(
      VerbsDomain domain, QueuePairSpec spec, long sendQueue, long receiveQueue, long sharedQueue) {
    int inlineBytes =
        Math.min(spec.inlineBytes(), domain.device().attributes.driver().mostInlineBytes());
    try (Arena arena = Arena.ofConfined()) {
      while (true) {
        // Afresh for each attempt, since a driver may write to it even when it fails.
        long attributes = capacities(arena, spec, inlineBytes);
        Memory.putLong(attributes + QpInitAttr.SEND_CQ, sendQueue);
        Memory.putLong(attributes + QpInitAttr.RECV_CQ, receiveQueue);
        Memory.putLong(attributes + QpInitAttr.SRQ, sharedQueue);
        Result created = CFunction.IBV_CREATE_QP.call(domain.handle, attributes);
        if (created.value() != 0 || inlineBytes == 0) {
          long handle = created.pointer("create a queue pair");
          int granted =
              Math.min(inlineBytes, Memory.getInt(attributes + QpInitAttr.MAX_INLINE_DATA));
          NativeQueuePair pair =
              new NativeQueuePair(handle, Memory.getInt(handle + Qp.QP_NUM), granted);
          pair.initializeOrDestroy(arena, domain.device().portNumber());
          return pair;
        }
        inlineBytes = (inlineBytes - 1) / INLINE_STEP_BYTES * INLINE_STEP_BYTES;
      }
    }
  }

  private static long capacities(Arena arena, QueuePairSpec spec, int inlineBytes) {
    long attributes = Memory.allocate(arena, QpInitAttr.SIZE);
    Memory.putInt(attributes + QpInitAttr.QP_TYPE, Abi.IBV_QPT_RC);
    Memory.putInt(attributes + QpInitAttr.MAX_SEND_WR, spec.sendDepth());
    Memory.putInt(attributes + QpInitAttr.MAX_SEND_SGE, spec.maxScatter());
    Memory.putInt(attributes + QpInitAttr.MAX_INLINE_DATA, inlineBytes);
    if (spec.sharedReceiveQueue() == null) {
      Memory.putInt(attributes + QpInitAttr.MAX_RECV_WR, spec.receiveDepth());
      Memory.putInt(attributes + QpInitAttr.MAX_RECV_SGE, spec.maxScatter());
    }
    return attributes;
  }

  /** Lets it take receives. Its partition and remote rights are set when it connects. */
  private void initializeOrDestroy(Arena arena, int port) {
    long attributes = attributes(arena, Abi.IBV_QPS_INIT);
    Memory.putByte(attributes + QpAttr.PORT_NUM, port);
    int mask = Abi.IBV_QP_STATE | Abi.IBV_QP_PKEY_INDEX | Abi.IBV_QP_PORT | Abi.IBV_QP_ACCESS_FLAGS;
    int error = CFunction.IBV_MODIFY_QP.call(handle, attributes, mask).error();
    if (error != 0) {
      destroy();
      throw Result.failure("initialize a queue pair", error);
    }
  }

  /** Takes it one step towards RTS, on the path that the connection manager has found for an id. */
  void advance(int state, long id, Timers timers, int initiatorDepth, int responderResources) {
    try (Arena arena = Arena.ofConfined()) {
      long mask = Memory.allocate(arena, Integer.BYTES);
      long attributes = attributes(arena, state);
      CFunction.RDMA_INIT_QP_ATTR
          .call(id, attributes, mask)
          .check("go on with the handshake, which the peer may have given up");
      // The mask picks those of these members that belong to the step.
      Memory.putByte(attributes + QpAttr.MAX_DEST_RD_ATOMIC, responderResources);
      Memory.putByte(attributes + QpAttr.MIN_RNR_TIMER, timers.rnrTimer());
      Memory.putByte(attributes + QpAttr.MAX_RD_ATOMIC, initiatorDepth);
      Memory.putByte(attributes + QpAttr.TIMEOUT, timers.ackTimeout());
      Memory.putByte(attributes + QpAttr.RETRY_CNT, timers.retries());
      Memory.putByte(attributes + QpAttr.RNR_RETRY, timers.rnrRetries());
      CFunction.IBV_MODIFY_QP
          .call(handle, attributes, Memory.getInt(mask))
          .check("connect the queue pair");
    }
  }

  /**
   * Asks the device itself, which a broken one does not answer. mana cannot be asked, and is
   * trusted.
   */
  boolean isReadyToSend() {
    try (Arena arena = Arena.ofConfined()) {
      long attributes = attributes(arena, Abi.IBV_QPS_ERR);
      long creation = Memory.allocate(arena, QpInitAttr.SIZE);
      int error =
          CFunction.IBV_QUERY_QP.call(handle, attributes, Abi.IBV_QP_STATE, creation).error();
      return error == Abi.EOPNOTSUPP
          || (error == 0 && Memory.getInt(attributes + QpAttr.QP_STATE) == Abi.IBV_QPS_RTS);
    }
  }

  /** Returns 0 or the error number. */
  int enterErrorState() {
    try (Arena arena = Arena.ofConfined()) {
      return CFunction.IBV_MODIFY_QP
          .call(handle, attributes(arena, Abi.IBV_QPS_ERR), Abi.IBV_QP_STATE)
          .error();
    }
  }

  void destroy() {
    CFunction.IBV_DESTROY_QP.call(handle).checkDestroyed("a queue pair");
  }

  private static long attributes(Arena arena, int state) {
    long attributes = Memory.allocate(arena, QpAttr.ROOM);
    Memory.putInt(attributes + QpAttr.QP_STATE, state);
    return attributes;
  }
}
