package dev.twinwire.core.stats;

import dev.twinwire.Status;

/**
 * What has happened on one endpoint, which also counts for its worker. Written by the worker's
 * thread alone and read from any, as {@link Counters} are.
 */
public final class Tally {
  private final Counters worker;
  private final Failures failures = new Failures();
  private long messagesSent;
  private long messagesReceived;
  private long bytesSent;
  private long bytesReceived;
  private long unexpectedMessages;
  private long waitingRequests;

  public Tally(Counters worker) {
    this.worker = worker;
  }

  public void onMessageSent() {
    messagesSent++;
    worker.add(Counter.MESSAGES_SENT, 1);
  }

  public void onMessageReceived() {
    messagesReceived++;
    worker.add(Counter.MESSAGES_RECEIVED, 1);
  }

  public void onBytesSent(long bytes) {
    bytesSent += bytes;
    worker.add(Counter.BYTES_SENT, bytes);
  }

  public void onBytesReceived(long bytes) {
    bytesReceived += bytes;
    worker.add(Counter.BYTES_RECEIVED, bytes);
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
    readings.add(Counter.MESSAGES_SENT, messagesSent);
    readings.add(Counter.MESSAGES_RECEIVED, messagesReceived);
    readings.add(Counter.BYTES_SENT, bytesSent);
    readings.add(Counter.BYTES_RECEIVED, bytesReceived);
    readings.add(Counter.UNEXPECTED_MESSAGES, unexpectedMessages);
    readings.add(Counter.WAITING_REQUESTS, waitingRequests);
    readings.add(failures);
  }
}
