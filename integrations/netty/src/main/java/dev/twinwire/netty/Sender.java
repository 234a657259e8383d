package dev.twinwire.netty;

import dev.twinwire.ByteStream;
import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Result;
import dev.twinwire.Worker;
import io.netty.buffer.ByteBuf;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** A connection's writes. They end in any order, and each keeps its memory's owner until then. */
final class Sender {
  private final Endpoint endpoint;
  private final ByteStream stream;
  private final Runnable onChange;
  private final Runnable onBusy;

  /** The writes that the worker has had no room for. */
  private final Queue<Write> backlog = new ArrayDeque<>(0);

  /** The writes from the first that has not succeeded. */
  private final Queue<Write> started = new ArrayDeque<>();

  private long sentBytes;
  private boolean shutdownDue;
  private @Nullable IOException failure;

  Sender(Endpoint endpoint, Runnable onChange, Runnable onBusy) {
    this.endpoint = endpoint;
    stream = endpoint.stream();
    this.onChange = onChange;
    this.onBusy = onBusy;
  }

  void write(MemorySegment memory, ByteBuf owner) {
    if (failure != null) {
      owner.release();
      return;
    }
    backlog.add(new Write(memory, owner));
    advance();
  }

  void shutdown() {
    shutdownDue = failure == null;
    advance();
  }

  void advance() {
    for (Write next; (next = backlog.peek()) != null; ) {
      if (!start(next)) {
        return;
      }
      started.add(backlog.remove());
    }
    if (shutdownDue) {
      if (stream.shutdownOutput(Completion.IGNORE) == Worker.BUSY) {
        onBusy.run();
      } else {
        shutdownDue = false;
      }
    }
  }

  private boolean start(Write write) {
    try {
      if (stream.write(write.memory, write) != Worker.BUSY) {
        return true;
      }
      onBusy.run();
    } catch (IllegalStateException | WrongThreadException e) {
      fail(new IOException("a buffer's memory cannot be read: " + e.getMessage(), e));
      endpoint.abort(Completion.IGNORE);
      onChange.run();
    }
    return false;
  }

  /** Starts no more writes. Those under way still end by themselves. */
  void fail(IOException cause) {
    if (failure == null) {
      failure = cause;
    }
    shutdownDue = false;
    for (Write dropped; (dropped = backlog.poll()) != null; ) {
      dropped.owner.release();
    }
  }

  boolean hasBacklog() {
    return !backlog.isEmpty();
  }

  long sentBytes() {
    return sentBytes;
  }

  int pendingWrites() {
    return backlog.size() + started.size();
  }

  @Nullable IOException failure() {
    return failure;
  }

  private final class Write implements Completion {
    final MemorySegment memory;
    final ByteBuf owner;
    boolean succeeded;

    Write(MemorySegment memory, ByteBuf owner) {
      this.memory = memory;
      this.owner = owner;
    }

    @Override
    public void onComplete(Result result) {
      succeeded = result.isDone();
      if (!succeeded) {
        fail(Failures.ofStream(result.status(), result.detail()));
      }
      while (!started.isEmpty() && started.element().succeeded) {
        sentBytes += started.remove().memory.byteSize();
      }
      onChange.run();
      owner.release();
    }
  }
}
