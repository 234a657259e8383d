package dev.twinwire.spi;

import java.util.Arrays;

/**
 * A reusable holder for one completion. Unless the status is {@link WorkStatus#SUCCESS}, only id,
 * status and queue pair mean anything.
 */
public final class WorkCompletion {
  private long id;
  private WorkStatus status = WorkStatus.SUCCESS;
  private int queuePair;
  private int length;
  private boolean hasImmediate;
  private int immediate;

  /** Creates an empty holder. */
  public WorkCompletion() {}

  /** Returns an array of new holders. */
  public static WorkCompletion[] array(int length) {
    WorkCompletion[] array = new WorkCompletion[length];
    Arrays.setAll(array, _ -> new WorkCompletion());
    return array;
  }

  /** Fills the holder, with no immediate. */
  public void set(long id, WorkStatus status, int queuePair, int length) {
    this.id = id;
    if (this.status != status) {
      // Skipping the store skips its write barrier.
      this.status = status;
    }
    this.queuePair = queuePair;
    this.length = length;
    this.hasImmediate = false;
  }

  /** Adds the immediate that came with a receive. */
  public void setImmediate(int immediate) {
    this.hasImmediate = true;
    this.immediate = immediate;
  }

  /** Returns the id of the work request. */
  public long id() {
    return id;
  }

  /** Returns how it ended. */
  public WorkStatus status() {
    return status;
  }

  /** Returns the {@link QueuePair#number}. */
  public int queuePair() {
    return queuePair;
  }

  /** Returns, for a receive, the length of the send or write that used it up. */
  public int length() {
    return length;
  }

  /** Returns whether a receive came with an immediate. */
  public boolean hasImmediate() {
    return hasImmediate;
  }

  /** Returns the immediate, as the sender gave it. */
  public int immediate() {
    return immediate;
  }
}
