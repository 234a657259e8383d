package dev.twinwire.core.stats;

import dev.twinwire.Status;

/**
 * What has happened on one endpoint, which also counts for its worker. Written by the worker's
 * thread alone and read from any, as {@link Counters} are.
 */
public final class Tally extends Traffic {
  private final Counters worker;
  private final Failures failures = new Failures();
  private long unexpectedMessages;
  private long waitingRequests;

  public Tally(Counters worker) {
    this.worker = worker;
  }

  /** Counts messages that begin to leave, and payload. */
  public void onSent(int messages, long bytes) {
    messagesSent += messages;
    bytesSent += bytes;
    worker.messagesSent += messages;
    worker.bytesSent += bytes;
  }

  /** Counts messages that begin to arrive, and payload. */
  public void onReceived(int messages, long bytes) {
    messagesReceived += messages;
    bytesReceived += bytes;
    worker.messagesReceived += messages;
    worker.bytesReceived += bytes;
  }

  public void onUnexpected(long change) {
    unexpectedMessages += change;
    worker.add(Counter.UNEXPECTED_MESSAGES, change);
  }

  public void onWaiting(long change) {
    waitingRequests += change;
    worker.add(Counter.WAITING_REQUESTS, change);
  }

  public void onFailure(Status status) {
    failures.add(status, 1);
    worker.onFailure(status);
  }

  /** Adds its values to those of a snapshot. */
  public void addTo(Readings readings) {
    addTrafficTo(readings);
    readings.add(Counter.UNEXPECTED_MESSAGES, unexpectedMessages);
    readings.add(Counter.WAITING_REQUESTS, waitingRequests);
    readings.add(failures);
  }
}
