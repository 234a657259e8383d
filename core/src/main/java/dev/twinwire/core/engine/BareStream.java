package dev.twinwire.core.engine;

import dev.twinwire.Buffer;
import dev.twinwire.ByteStream;
import dev.twinwire.Completion;
import dev.twinwire.Worker;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.stream.Read;
import dev.twinwire.core.stream.Write;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An endpoint's stream: the user's calls, checked and passed on to its two halves. */
final class BareStream implements ByteStream {
  private final Engine engine;
  private final Session session;

  BareStream(Engine engine, Session session) {
    this.engine = engine;
    this.session = session;
  }

  @Override
  public long write(MemorySegment memory, long offset, long length, Completion completion) {
    return session.endpoint.isFull(completion)
        ? Worker.BUSY
        : submit(engine.streams.writes.tryStart(memory, offset, length, false, completion));
  }

  @Override
  public long write(List<MemorySegment> parts, Completion completion) {
    return session.endpoint.isFull(completion)
        ? Worker.BUSY
        : submit(engine.streams.writes.tryStart(parts, false, completion));
  }

  private long submit(@Nullable Write write) {
    return write == null ? Worker.BUSY : session.outflow.submit(write);
  }

  @Override
  public long shutdownOutput(Completion completion) {
    Write end =
        session.endpoint.isFull(completion) ? null : engine.streams.writes.tryStart(completion);
    return end == null ? Worker.BUSY : session.outflow.shutDown(end);
  }

  @Override
  public long read(MemorySegment memory, long offset, long length, Completion completion) {
    Read read = engine.streams.reads.tryStart(memory, offset, length, true, completion);
    return read == null ? Worker.BUSY : session.inflow.submit(read);
  }

  @Override
  public long tryRead(MemorySegment memory, long offset, long length) {
    engine.door.checkOpen();
    return session.inflow.tryRead(memory, offset, length);
  }

  @Override
  public @Nullable Buffer tryTake() {
    engine.door.checkOpen();
    Block block = session.inflow.tryTake();
    return block == null ? null : new PoolBuffer(engine, block);
  }

  @Override
  public long available() {
    engine.door.checkThread();
    return session.inflow.available();
  }

  @Override
  public String toString() {
    return "the stream of " + session;
  }
}
