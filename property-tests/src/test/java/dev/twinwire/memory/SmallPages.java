package dev.twinwire.memory;

/** Reaches the page size of listings, which is no part of the API. */
public final class SmallPages {
  private SmallPages() {}

  public static MemoryClient.Builder of(int entries, MemoryClient.Builder builder) {
    return builder.pageEntries(entries);
  }
}
