package dev.twinwire.tcp.pipe;

import java.io.IOException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;

/**
 * One end of a reliable stream of bytes in each direction. Closing it while input is unread, or
 * still to come, may lose what it has not sent yet.
 *
 * <p>A read or write throws {@link IllegalStateException} if the buffer's arena has been closed.
 */
public interface Pipe extends Selectable {
  /** Returns whether it has been connected, and is not closed. */
  boolean isConnected();

  /**
   * Returns whether a pipe that was dialed is connected by now.
   *
   * @throws ConnectException if nobody listens there
   */
  boolean finishConnect() throws IOException;

  /** Returns the address of the other end of a connected pipe. */
  InetSocketAddress remoteAddress() throws IOException;

  /** Returns the address of this end of a connected pipe. */
  InetSocketAddress localAddress();

  /** Reads what has arrived and fits, and returns how much: maybe 0, and -1 at the stream's end. */
  int read(ByteBuffer into) throws IOException;

  /** Writes as much as there is room for, and returns how much: maybe 0. */
  int write(ByteBuffer from) throws IOException;

  /** Ends the outgoing stream, behind what has been written. */
  void shutdownOutput() throws IOException;

  /** Closes a pipe that has sent nothing, and leaves no trace of it on its port. */
  void reset();

  /**
   * Takes an accepted pipe that has written nothing away from its switchboard. Unless this throws,
   * the pipe must not be used again.
   */
  LoosePipe detach() throws IOException;
}
