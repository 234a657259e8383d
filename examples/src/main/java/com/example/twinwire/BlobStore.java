package com.example.twinwire;

import dev.twinwire.Buffer;
import dev.twinwire.SharedCall;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedWorker;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A key-value service for values of any size. They lie in pool memory, from where a get sends them
 * without a copy. Close it when its clients have left, and before its worker.
 */
public final class BlobStore implements AutoCloseable {
  /** The error code of a get that finds nothing. */
  public static final int MISSING = 1;

  private static final int PUT = 1;
  private static final int GET = 2;

  private final Map<Long, Buffer> values = new ConcurrentHashMap<>();

  /** Serves the clients of the worker's listeners. */
  public BlobStore(SharedWorker worker) {
    worker.handleLent(PUT, call -> put(worker, call));
    worker.handleLent(GET, this::get);
  }

  private void put(SharedWorker worker, SharedCall call) {
    // The body is only lent, so the value needs memory of its own.
    MemorySegment value = call.body().asSlice(Long.BYTES);
    Buffer copy = worker.allocate(value.byteSize());
    copy.segment().copyFrom(value);
    Buffer old = values.put(call.body().asByteBuffer().getLong(), copy);
    if (old != null) {
      // Replies that are on their way keep it until they have left.
      old.close();
    }
    call.reply(List.of());
  }

  private void get(SharedCall call) {
    Buffer value = values.get(call.body().asByteBuffer().getLong());
    if (value == null) {
      call.fail(MISSING, "no such key");
    } else {
      call.reply(value.segment());
    }
  }

  @Override
  public void close() {
    values.values().forEach(Buffer::close);
    values.clear();
  }

  /** A connection, which any number of threads may share. */
  public record Client(SharedEndpoint server) {
    public void put(long key, MemorySegment value) throws InterruptedException {
      server.call(PUT, List.of(encode(key), value), List.of());
    }

    /** Returns the part of the memory that the value fills. Pool memory takes it without a copy. */
    public MemorySegment get(long key, MemorySegment into) throws InterruptedException {
      return server.call(GET, encode(key), into);
    }

    private static MemorySegment encode(long key) {
      return MemorySegment.ofArray(ByteBuffer.allocate(Long.BYTES).putLong(key).array());
    }
  }
}
