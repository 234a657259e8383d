package dev.twinwire.tcp.pipe;

import java.io.IOException;

/** What a {@link Switchboard} reports when it is ready. */
public interface Selectable {
  /** There is something to read or to accept, or the input has ended. */
  int INPUT = 1;

  /** A write would take something, or fail. */
  int OUTPUT = 2;

  /** An attempt to connect has come to its end. */
  int CONNECTION = 4;

  /** Says, once, whom the switchboard reports. It wants nothing yet. */
  void register(Object owner) throws IOException;

  /** Replaces what it is reported for with a sum of the constants. Ignored after the close. */
  void want(int readiness);

  /** Closes it. May be repeated. */
  void close();
}
