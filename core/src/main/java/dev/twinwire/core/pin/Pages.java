package dev.twinwire.core.pin;

/**
 * The sizes that registration goes by.
 *
 * @param pageBytes the host's page size
 * @param regionBytes the largest region, a power of two and at least a page
 */
public record Pages(int pageBytes, long regionBytes) {
  public long roundUp(long bytes) {
    return Math.ceilDiv(bytes, pageBytes) * pageBytes;
  }

  /**
   * Returns the most that a range of this length can pin. Its real alignment is left out, since
   * that differs between runs and must not steer a simulation.
   */
  public long worstCost(long bytes) {
    return roundUp(bytes - 1) + pageBytes;
  }
}
