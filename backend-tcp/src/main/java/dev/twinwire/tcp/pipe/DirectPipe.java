package dev.twinwire.tcp.pipe;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/**
 * A pipe whose bytes travel through memory that its user can reach. The user copies them itself,
 * piece by piece, which spares a buffer on each side. Asking such a pipe costs no system call.
 */
public interface DirectPipe extends Pipe {
  /** Returns the memory that the pieces lie in. It must not be touched after the close. */
  MemorySegment memory();

  /**
   * Returns the length of the next piece of input: 0 if there is none, and -1 at the stream's end.
   * A faulty peer can change the bytes at any time, so each must be read only once.
   *
   * @throws ProtocolException if the peer has written nonsense
   */
  int peek() throws IOException;

  /** Returns where the piece of the last {@link #peek} starts. */
  int peekedAt();

  /** Is done with the piece of the last {@link #peek}. Ignored after the close. */
  void consume();

  /** Returns the length of a piece that can be filled with output: at most this, and maybe 0. */
  int claim(int bytes) throws IOException;

  /** Returns where the piece of the last {@link #claim} starts. */
  int claimedAt();

  /** Sends the piece of the last {@link #claim}. Without this call, the claim has no effect. */
  void commit();

  @Override
  default int read(ByteBuffer into) {
    throw new UnsupportedOperationException("a direct pipe is read with peek");
  }

  @Override
  default int write(ByteBuffer from) {
    throw new UnsupportedOperationException("a direct pipe is written with claim");
  }
}
