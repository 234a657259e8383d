package dev.twinwire.cli;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.OptionalLong;

/**
 * Copies input to a temporary file. A block's size comes first, and a pipe or a file of the
 * kernel's tells it only at the end.
 */
final class Spool {
  private static final int BUFFER_BYTES = 64 << 10;

  private Spool() {}

  /**
   * Returns the copy, which is deleted when it is closed. Endless input ends the command.
   *
   * @param capacity that of the server, if it tells
   */
  static FileChannel of(Path name, InputStream in, OptionalLong capacity) throws IOException {
    Path temporary = Files.createTempFile("twinwire", null);
    long limit =
        capacity.isPresent()
            ? capacity.getAsLong()
            : Files.getFileStore(temporary).getUsableSpace() / 2;
    FileChannel copy =
        FileChannel.open(
            temporary,
            StandardOpenOption.READ,
            StandardOpenOption.WRITE,
            StandardOpenOption.DELETE_ON_CLOSE);
    try {
      if (copyUpTo(limit, in, Channels.newOutputStream(copy))) {
        return copy;
      }
    } catch (IOException e) {
      copy.close();
      throw CommandFailure.about(name + ": cannot copy it to a temporary file", e);
    }
    copy.close();
    throw new CommandFailure(
        Exit.FAILED,
        "the input is longer than %s, %s; nothing was stored"
            .formatted(
                Text.bytes(limit),
                capacity.isPresent()
                    ? "the server's full capacity"
                    : "half of the room for temporary files"));
  }

  /** Not transferTo, which believes the size that a file of the kernel's states. */
  private static boolean copyUpTo(long limit, InputStream in, OutputStream out) throws IOException {
    byte[] buffer = new byte[BUFFER_BYTES];
    long left = limit;
    for (int read = in.read(buffer); read >= 0; read = in.read(buffer)) {
      left -= read;
      if (left < 0) {
        return false;
      }
      out.write(buffer, 0, read);
    }
    return true;
  }
}
