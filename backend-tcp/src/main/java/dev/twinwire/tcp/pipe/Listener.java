package dev.twinwire.tcp.pipe;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A port on which pipes arrive. */
public interface Listener extends Selectable {
  /** Returns the port's number. */
  int port();

  /** Returns whether it has not been closed. */
  boolean isOpen();

  /**
   * Returns the oldest connection that waits, or null.
   *
   * @throws IOException if the process is short of something; the connection goes on waiting
   */
  @Nullable Pipe accept() throws IOException;
}
