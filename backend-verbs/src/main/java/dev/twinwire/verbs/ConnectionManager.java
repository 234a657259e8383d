package dev.twinwire.verbs;

import dev.twinwire.verbs.Structs.EventChannel;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An {@code rdma_event_channel}, and who handles the events of each of its ids. */
final class ConnectionManager implements AutoCloseable {
  private final long channel =
      CFunction.RDMA_CREATE_EVENT_CHANNEL.call().pointer("open the RDMA connection manager");
  private final Map<Long, Consumer<CmEvent>> handlers = new HashMap<>();

  int descriptor() {
    return Memory.getInt(channel + EventChannel.FD);
  }

  long createId(Consumer<CmEvent> handler) {
    try (Arena arena = Arena.ofConfined()) {
      long out = Memory.allocate(arena, Long.BYTES);
      CFunction.RDMA_CREATE_ID
          .call(channel, out, 0, Abi.RDMA_PS_TCP)
          .check("create a connection id");
      long id = Memory.getLong(out);
      handle(id, handler);
      return id;
    }
  }

  void handle(long id, Consumer<CmEvent> handler) {
    handlers.put(id, handler);
  }

  /** The kernel tells the peer, without waiting for it, and drops the id's undelivered events. */
  void destroyId(long id) {
    handlers.remove(id);
    CFunction.RDMA_DESTROY_ID.call(id);
  }

  /** Moves an id to this channel, with the events that it has not delivered. */
  void takeOver(long id) {
    CFunction.RDMA_MIGRATE_ID.call(id, channel).check("take a connection request over");
  }

  static void reject(long id, byte[] privateData) {
    try (Arena arena = Arena.ofConfined()) {
      // This fails only if the peer has gone.
      CFunction.RDMA_REJECT.call(
          id, arena.allocateFrom(ValueLayout.JAVA_BYTE, privateData).address(), privateData.length);
    }
  }

  static Result bind(long id, InetAddress address, int port) {
    try (Arena arena = Arena.ofConfined()) {
      return CFunction.RDMA_BIND_ADDR.call(
          id, SocketAddresses.encode(arena, address, port, address));
    }
  }

  static void checkPrivateData(byte[] privateData) {
    Result.requireRange(
        "the length of private data", privateData.length, 0, Attributes.MAX_PRIVATE_DATA_BYTES);
  }

  /** Handles one event, or returns false if there is none. */
  boolean dispatchNext(EventQueue events) {
    CmEvent event = take();
    if (event == null) {
      return false;
    }
    if (event.type() == Abi.RDMA_CM_EVENT_DEVICE_REMOVAL) {
      events.deviceFailed("the device was removed");
    }
    Consumer<CmEvent> handler =
        handlers.get(
            event.type() == Abi.RDMA_CM_EVENT_CONNECT_REQUEST ? event.listenerId() : event.id());
    if (handler != null) {
      handler.accept(event);
    }
    return true;
  }

  /** Acknowledges before any handler runs, since destroying an id waits for that. */
  private @Nullable CmEvent take() {
    try (Arena arena = Arena.ofConfined()) {
      long out = Memory.allocate(arena, Long.BYTES);
      if (CFunction.RDMA_GET_CM_EVENT.invoke(channel, out, 0, 0) != 0) {
        return null;
      }
      try {
        return CmEvent.copyOf(Memory.getLong(out));
      } finally {
        CFunction.RDMA_ACK_CM_EVENT.invoke(Memory.getLong(out), 0, 0, 0);
      }
    }
  }

  @Override
  public void close() {
    CFunction.RDMA_DESTROY_EVENT_CHANNEL.call(channel);
  }
}
