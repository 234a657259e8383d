package dev.twinwire.verbs;

import dev.twinwire.spi.Event;
import dev.twinwire.verbs.Structs.AsyncEvent;
import dev.twinwire.verbs.Structs.Context;
import dev.twinwire.verbs.Structs.Qp;
import java.lang.foreign.Arena;
import java.util.Map;
import java.util.function.Consumer;

/** Passes a context's asynchronous events to the objects that they concern. */
final class AsyncEvents {
  private final long context;
  private final int port;
  private final EventQueue events;
  private final QueuePairTable<VerbsQueuePair> queuePairs;
  private final Map<Long, VerbsCompletionQueue> completionQueues;
  private final long event;

  AsyncEvents(
      Arena arena,
      long context,
      int port,
      EventQueue events,
      QueuePairTable<VerbsQueuePair> queuePairs,
      Map<Long, VerbsCompletionQueue> completionQueues) {
    this.context = context;
    this.port = port;
    this.events = events;
    this.queuePairs = queuePairs;
    this.completionQueues = completionQueues;
    event = Memory.allocate(arena, AsyncEvent.SIZE);
  }

  int descriptor() {
    return Memory.getInt(context + Context.ASYNC_FD);
  }

  /** Handles one event, or returns false if there is none. */
  boolean dispatchNext() {
    if (CFunction.IBV_GET_ASYNC_EVENT.invoke(context, event, 0, 0) != 0) {
      return false;
    }
    try {
      dispatch(Memory.getInt(event + AsyncEvent.EVENT_TYPE));
    } finally {
      // Destroying an object waits until all its events are acknowledged.
      CFunction.IBV_ACK_ASYNC_EVENT.invoke(event, 0, 0, 0);
    }
    return true;
  }

  private void dispatch(int type) {
    switch (type) {
      case Abi.IBV_EVENT_QP_FATAL ->
          tell(pair -> pair.onFailure("the device hit a fatal error on the queue pair"));
      case Abi.IBV_EVENT_QP_REQ_ERR ->
          tell(pair -> pair.onFailure("the peer made an invalid request"));
      case Abi.IBV_EVENT_QP_ACCESS_ERR ->
          tell(pair -> pair.onFailure(pair.device().attributes.driver().accessError()));
      case Abi.IBV_EVENT_QP_LAST_WQE_REACHED -> tell(VerbsQueuePair::onLastReceive);
      case Abi.IBV_EVENT_COMM_EST -> tell(pair -> pair.connection().onFirstData());
      case Abi.IBV_EVENT_CQ_ERR -> {
        VerbsCompletionQueue queue = completionQueues.get(Memory.getLong(event + AsyncEvent.CQ));
        if (queue != null) {
          queue.onOverrun();
        }
      }
      case Abi.IBV_EVENT_PORT_ACTIVE, Abi.IBV_EVENT_PORT_ERR -> {
        if (Memory.getInt(event + AsyncEvent.PORT_NUM) == port) {
          events.add(null, new Event.PortChanged(type == Abi.IBV_EVENT_PORT_ACTIVE));
        }
      }
      case Abi.IBV_EVENT_DEVICE_FATAL ->
          events.deviceFailed("the device was removed or hit a fatal error");
      case Abi.IBV_EVENT_SRQ_ERR -> events.deviceFailed("a shared receive queue hit a fatal error");
      default -> {} // Path migration and subnet management need nothing from us.
    }
  }

  private void tell(Consumer<VerbsQueuePair> action) {
    VerbsQueuePair pair =
        queuePairs.get(Memory.getInt(Memory.getLong(event + AsyncEvent.QP) + Qp.QP_NUM));
    if (pair != null) {
      action.accept(pair);
    }
  }
}
