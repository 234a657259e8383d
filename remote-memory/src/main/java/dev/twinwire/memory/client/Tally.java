package dev.twinwire.memory.client;

import dev.twinwire.memory.ClientStatistics;
import java.util.concurrent.atomic.AtomicLong;

/** A client's counters. Any thread may add to them and read them. */
public final class Tally {
  private record Snapshot(long calls, long pages, long transfers, long bytesWritten, long bytesRead)
      implements ClientStatistics {}

  final AtomicLong calls = new AtomicLong();
  final AtomicLong pages = new AtomicLong();
  final AtomicLong transfers = new AtomicLong();
  final AtomicLong bytesWritten = new AtomicLong();
  final AtomicLong bytesRead = new AtomicLong();

  public ClientStatistics statistics() {
    return new Snapshot(
        calls.get(), pages.get(), transfers.get(), bytesWritten.get(), bytesRead.get());
  }
}
