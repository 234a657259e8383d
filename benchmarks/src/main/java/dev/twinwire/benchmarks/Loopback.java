package dev.twinwire.benchmarks;

import dev.twinwire.Buffer;
import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Incoming;
import dev.twinwire.RequestFailedException;
import dev.twinwire.Result;
import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import dev.twinwire.benchmarks.loop.LoopBackend;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One worker on the in-memory device, connected to itself, that counts the requests that end. */
final class Loopback implements Completion, AutoCloseable {
  final Worker worker;
  final Endpoint[] endpoints;

  private final Twinwire context;
  private final List<Buffer> buffers = new ArrayList<>();
  private long ended;
  private long expected;
  private @Nullable Result failure;

  Loopback(Settings settings, int connections) {
    context = Twinwire.open(new LoopBackend(), settings);
    worker = context.newWorker();
    InetSocketAddress address = worker.listen(0, Incoming::accept).address();
    endpoints = new Endpoint[connections];
    for (int i = 0; i < connections; i++) {
      endpoints[i] = worker.connect(address, new byte[0], this);
      complete(1);
    }
  }

  /** Returns pool memory that lasts until the close. */
  MemorySegment allocate(long bytes) {
    Buffer buffer = worker.allocate(bytes);
    buffers.add(buffer);
    return buffer.segment();
  }

  /** Posts a receive, sends it a message, and makes progress until both are done. */
  void transfer(Endpoint endpoint, long tag, MemorySegment from, MemorySegment to) {
    worker.receive(tag, to, this);
    endpoint.send(tag, from, this);
    complete(2);
  }

  /** Makes progress until this many more requests are done; throws if one ends otherwise. */
  void complete(int requests) {
    expected += requests;
    while (ended < expected) {
      worker.progress();
    }
    if (failure != null) {
      throw new RequestFailedException(failure);
    }
  }

  @Override
  public void onComplete(Result result) {
    ended++;
    if (!result.isDone()) {
      failure = result.copy();
    }
  }

  @Override
  public void close() {
    buffers.forEach(Buffer::close);
    context.close();
  }
}
