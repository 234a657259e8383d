package dev.twinwire.cli.perf;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/** Counts the lines of an input on a thread of its own, at most one ahead of their use. */
final class InputLines {
  private static final int LONGEST_LINE_BYTES = 1 << 20;

  private final Semaphore taken = new Semaphore(0);
  private volatile boolean waiting;
  private volatile boolean ended;
  private volatile @Nullable IOException failure;

  private InputLines() {}

  static InputLines read(InputStream input) {
    InputLines lines = new InputLines();
    Thread.ofPlatform()
        .name("perf-input")
        .daemon()
        .start(() -> lines.count(new BufferedInputStream(input)));
    return lines;
  }

  /** Returns whether a line, or the end, has come. */
  boolean isReady() {
    return waiting || ended;
  }

  /** Once it is ready, takes a line, or returns false at the end. */
  boolean next() {
    IOException unreadable = failure;
    if (unreadable != null) {
      throw new UncheckedIOException(unreadable);
    }
    if (ended) {
      return false;
    }
    waiting = false;
    taken.release();
    return true;
  }

  private void count(InputStream input) {
    try {
      while (skipLine(input)) {
        waiting = true;
        taken.acquireUninterruptibly();
      }
    } catch (IOException e) {
      failure = e;
    } finally {
      ended = true;
    }
  }

  private static boolean skipLine(InputStream input) throws IOException {
    for (int length = 0; length <= LONGEST_LINE_BYTES; length++) {
      int next = input.read();
      if (next < 0 || next == '\n') {
        return next >= 0 || length > 0;
      }
    }
    throw new IOException("standard input has a line of more than 1 MiB");
  }
}
