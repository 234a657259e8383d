package dev.twinwire.scenarios.pipe;

import dev.twinwire.tcp.pipe.Listener;
import dev.twinwire.tcp.pipe.Pipe;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** A listening port, with the connections that its kernel has answered. */
final class MemoryListener extends Descriptor implements Listener {
  private final int port;
  private final int backlog;
  private final Queue<MemoryPipe> waiting = new ArrayDeque<>();

  MemoryListener(MemorySwitchboard board, int port, int backlog) {
    super(board);
    this.port = port;
    this.backlog = backlog;
  }

  boolean isFull() {
    return waiting.size() >= backlog;
  }

  void add(MemoryPipe pipe) {
    waiting.add(pipe);
    // Through an event, so that whoever steps the simulation looks at this host again.
    station().network().after(0, this::changed);
  }

  @Override
  int readiness() {
    return waiting.isEmpty() ? 0 : INPUT;
  }

  @Override
  public int port() {
    return port;
  }

  @Override
  public @Nullable Pipe accept() throws IOException {
    if (waiting.isEmpty()) {
      return null;
    }
    if (station().isOutOfDescriptors()) {
      throw new IOException("Too many open files");
    }
    board().progressed();
    return waiting.remove();
  }

  @Override
  public void close() {
    if (isOpen()) {
      die(false);
      waiting.forEach(MemoryPipe::reset);
    }
  }

  @Override
  void die(boolean silently) {
    vanish();
    station().release(port);
  }
}
