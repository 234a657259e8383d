package dev.twinwire.core.stats;

/** The counters that every message moves. Fields cost less than the array of the others. */
class Traffic {
  long messagesSent;
  long messagesReceived;
  long bytesSent;
  long bytesReceived;

  final void addTrafficTo(Readings readings) {
    readings.add(Counter.MESSAGES_SENT, messagesSent);
    readings.add(Counter.MESSAGES_RECEIVED, messagesReceived);
    readings.add(Counter.BYTES_SENT, bytesSent);
    readings.add(Counter.BYTES_RECEIVED, bytesReceived);
  }
}
