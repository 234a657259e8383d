package dev.twinwire.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The mixin that shows how far a transfer is, on one line of standard error. */
final class TransferProgress {
  private static final long LARGE_BYTES = 8L << 20;
  private static final long REDRAW_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  @Option(
      names = "--progress",
      negatable = true,
      description = "Show progress (default: for large files, on a terminal).")
  private @Nullable Boolean wanted;

  Meter start(PrintWriter err, long total) {
    return new Meter(err, total, wanted != null ? wanted : total >= LARGE_BYTES && isTerminal());
  }

  /** Java's console speaks only for standard input and output, which a transfer may redirect. */
  private static boolean isTerminal() {
    try {
      String device = Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString();
      return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
    } catch (IOException _) {
      return false;
    }
  }

  /** The line of one transfer. */
  static final class Meter implements AutoCloseable {
    private final PrintWriter err;
    private final long total;
    private final boolean shown;
    private final long started = System.nanoTime();
    private long drawn = started - REDRAW_NANOS;

    private Meter(PrintWriter err, long total, boolean shown) {
      this.err = err;
      this.total = total;
      this.shown = shown;
    }

    void reached(long done) {
      long now = System.nanoTime();
      if (shown && (done == total || now - drawn >= REDRAW_NANOS)) {
        drawn = now;
        long perSecond = (long) (done * 1e9 / Math.max(1, now - started));
        err.printf(
            Locale.ROOT,
            "\r%3d%%  %10s of %s  %10s/s",
            (int) (100.0 * done / total),
            Text.bytes(done),
            Text.bytes(total),
            Text.bytes(perSecond));
        err.flush();
      }
    }

    @Override
    public void close() {
      if (drawn - started >= 0) {
        err.println();
        err.flush();
      }
    }
  }
}
