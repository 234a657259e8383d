package dev.twinwire.shm;

import java.io.IOException;
import java.net.ConnectException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How two processes come to share memory. The client sends a greeting with the descriptors of the
 * rings and its board, and starts to write. The listener answers with a greeting and its own board;
 * or it says why it will not, and hangs up.
 */
final class Meeting {
  static final String MAGIC = "TWINSHM";
  static final char VERSION = 1;

  private static final String GREETING = MAGIC + VERSION;

  /** What a listener has from its client. */
  record Offer(SharedMemory rings, Board board) {}

  private final Libc libc;
  private final int boardFile;

  Meeting(Libc libc, int boardFile) {
    this.libc = libc;
    this.boardFile = boardFile;
  }

  /**
   * Connects to the first of these listeners that exists, and gives it new rings.
   *
   * @return null if too many clients wait there just now
   * @throws ConnectException if there is none
   */
  @Nullable SharedMemory offer(UnixSocket socket, List<String> listeners) throws IOException {
    for (String listener : listeners) {
      int result = socket.connect(listener);
      if (result == -Libc.EAGAIN) {
        return null;
      }
      if (result != -Libc.ECONNREFUSED) {
        libc.check(result, "connect");
        return greet(socket);
      }
    }
    throw new ConnectException("Connection refused");
  }

  private SharedMemory greet(UnixSocket socket) throws IOException {
    if (!socket.isSameUser()) {
      throw new IOException(
          "the listener is another user's, and shared memory connects only one user's processes");
    }
    int file = SharedMemory.createFile(libc, Ring.FILE_BYTES, Ring.BASIC_BYTES);
    try {
      libc.check(socket.send(GREETING, file, boardFile), "pass shared memory to the listener");
      return SharedMemory.map(libc, file, Ring.FILE_BYTES);
    } finally {
      libc.close(file);
    }
  }

  /** Takes a client's greeting, or returns null if it has not come yet. */
  @Nullable Offer takeOffer(UnixSocket socket) throws IOException {
    UnixSocket.Parcel greeting = socket.receive(GREETING.length());
    if (greeting == null) {
      return null;
    }
    SharedMemory rings = null;
    try {
      check(greeting);
      rings = SharedMemory.map(libc, greeting.files().get(0), Ring.FILE_BYTES);
      return new Offer(rings, Board.map(libc, greeting.files().get(1)));
    } catch (IOException e) {
      if (rings != null) {
        rings.unmap();
      }
      socket.send("the listener says: " + e.getMessage());
      throw e;
    } finally {
      greeting.files().forEach(libc::close);
    }
  }

  /** Answers an offer that was taken. */
  void answer(UnixSocket socket) {
    if (socket.send(GREETING, boardFile) < 0) {
      // Too many descriptors are on their way, perhaps. The client can do without.
      socket.send(GREETING);
    }
  }

  /** Takes what a client's socket has first, and returns the listener's board if it is that. */
  @Nullable Board takeAnswer(UnixSocket socket) throws IOException {
    UnixSocket.Parcel answer = socket.receive(UnixSocket.DATA_BYTES);
    if (answer == null) {
      return null;
    }
    try {
      if (!answer.text().isEmpty() && !answer.text().startsWith(GREETING)) {
        throw new IOException(answer.text().replaceAll("[^ -~]", "?"));
      }
      return answer.files().isEmpty() ? null : Board.map(libc, answer.files().getFirst());
    } finally {
      answer.files().forEach(libc::close);
    }
  }

  private static void check(UnixSocket.Parcel greeting) throws IOException {
    String text = greeting.text();
    if (text.length() < GREETING.length() || !text.startsWith(MAGIC)) {
      throw new IOException("the client does not speak Twinwire's shared-memory protocol");
    }
    int version = text.charAt(MAGIC.length());
    if (version != VERSION) {
      throw new IOException(
          "the client has version %d of the rings and the listener version %d; upgrade the older"
              .formatted(version, (int) VERSION));
    }
    if (greeting.files().size() < 2) {
      throw new IOException("the descriptors have not arrived; raise the listener's 'ulimit -n'");
    }
  }
}
