package dev.twinwire.memory;

/**
 * What a {@link MemoryClient} and its spaces have done. Immutable; each counter is exact, but they
 * are not all from the same instant.
 */
public interface ClientStatistics {
  /** Returns how many requests it has sent to the server. */
  long calls();

  /** Returns how many pages of directories it has received. */
  long pages();

  /** Returns how many one-sided reads and writes it has started. */
  long transfers();

  /** Returns the bytes of those writes. */
  long bytesWritten();

  /** Returns the bytes of those reads. */
  long bytesRead();
}
