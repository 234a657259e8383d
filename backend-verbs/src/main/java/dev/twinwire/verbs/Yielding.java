package dev.twinwire.verbs;

/**
 * Lets a software device have the CPU. Soft-RoCE does its work in kernel threads, which a polling
 * thread on the same CPU keeps waiting for the rest of a time slice.
 */
final class Yielding {
  /** An idle caller stops yielding, since it may have work of its own between its polls. */
  static final int EMPTY_POLLS = 128;

  private final int allowance;
  private final Runnable giveWay;
  private int left;

  Yielding(boolean software, Runnable giveWay) {
    allowance = software ? EMPTY_POLLS : 0;
    this.giveWay = giveWay;
  }

  /** Notes a post or a completion, after which the device is likely to have more to do. */
  void onTraffic() {
    left = allowance;
  }

  void onEmptyPoll() {
    if (left > 0) {
      left--;
      giveWay.run();
    }
  }
}
