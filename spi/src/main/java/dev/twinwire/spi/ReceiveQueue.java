package dev.twinwire.spi;

/** Takes buffers for incoming sends, which use them up in order. */
public interface ReceiveQueue {
  /**
   * Posts requests made by {@link WorkRequest#receive}, under the rules of {@link QueuePair#post}.
   *
   * @return how many were accepted, from the start
   */
  int postReceives(WorkRequest[] batch, int count);
}
