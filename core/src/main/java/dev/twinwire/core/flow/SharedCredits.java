package dev.twinwire.core.flow;

/** Credits of one kind that a worker shares out, on top of those that each endpoint is sure of. */
public final class SharedCredits {
  /** What each endpoint is sure of. */
  final int assured;

  private final long total;
  private final long forComfort;

  /** Negative while departed peers hold more than there is to share. */
  private long spare;

  /** Up to {@code forComfort} of the total may go to endpoints that could do without. */
  SharedCredits(int assured, long total, long forComfort) {
    this.assured = assured;
    this.total = total;
    this.forComfort = forComfort;
    spare = total;
  }

  public long total() {
    return total;
  }

  public long spare() {
    return spare;
  }

  long taken() {
    return total - spare;
  }

  /**
   * Returns how much can go to an endpoint that is not stuck. The rest is kept for those that are.
   */
  long surplus() {
    return Math.max(0, forComfort - taken());
  }

  /** Returns how much of what it wants an endpoint gets. */
  long take(long wanted) {
    long share = Math.max(0, Math.min(wanted, spare));
    spare -= share;
    return share;
  }

  void giveBack(long amount) {
    spare += amount;
  }

  /** Returns whether what is overdrawn is covered by the places of this many absent endpoints. */
  boolean isCoveredBy(long vacancies) {
    return spare + vacancies * assured >= 0;
  }
}
