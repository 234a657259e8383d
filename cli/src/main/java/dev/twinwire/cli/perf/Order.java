package dev.twinwire.cli.perf;

/** The first of the words with which a client tells the server what comes next. */
final class Order {
  /** So many round trips. The server says when it is ready, and then what they cost it. */
  static final long PING_PONG = 1;

  /** So many messages, likewise; its second answer means that it has them all. */
  static final long STREAM = 2;

  /** The figures follow, and end the run. */
  static final long FINISH = 3;

  private Order() {}
}
