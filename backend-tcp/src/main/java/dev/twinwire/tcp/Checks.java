package dev.twinwire.tcp;

import dev.twinwire.spi.TransportException;

/** The refusals that all objects of a device word alike. */
final class Checks {
  private Checks() {}

  static TransportException invalid(String message) {
    return new TransportException(TransportException.Reason.INVALID, message);
  }

  static TransportException busy(Object subject, Object user) {
    return new TransportException(
        TransportException.Reason.BUSY, subject + " is still in use; first close " + user);
  }

  static void open(boolean closed, Object subject) {
    if (closed) {
      throw new IllegalStateException(subject + " is closed");
    }
  }

  static void range(String name, long value, long least, long most) {
    if (value < least || value > most) {
      throw invalid(name + " must be from " + least + " to " + most + ", not " + value);
    }
  }

  static void privateData(byte[] data) {
    range("the length of private data", data.length, 0, Frame.MAX_PRIVATE_BYTES);
  }
}
