package dev.twinwire.properties.memory;

import dev.twinwire.Twinwire;
import java.util.function.Consumer;

/** Where a server and its clients run, and how a client comes to harm. */
interface Hosts extends AutoCloseable {
  /** Returns the server's context, which the caller closes. */
  Twinwire openServer();

  /**
   * Runs a client process until its program returns or it crashes, and then kills it.
   *
   * @param remains frees what the program held, where its death does not
   */
  void live(Consumer<Twinwire> program, Runnable remains);

  /** Kills the client a number of events from now, or silently its host. */
  void crashAfter(int events, boolean silently);

  /** Breaks the client's connection a number of events from now; returns what calls that off. */
  Runnable breakAfter(int events);

  /** Fails if the server has left something behind. */
  @Override
  void close();
}
