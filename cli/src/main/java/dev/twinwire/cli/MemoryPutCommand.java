package dev.twinwire.cli;

import dev.twinwire.memory.MemoryClient;
import dev.twinwire.memory.MemoryException;
import dev.twinwire.memory.MemoryException.Reason;
import dev.twinwire.memory.Space;
import dev.twinwire.memory.Transaction;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Stores a file as one block, in one commit. */
@Command(
    name = "put",
    description = "Store a file under a tag, all or nothing. Creates the space if need be.",
    footer = {
      "%nInput from a pipe is first copied to a temporary file. It is refused once it "
          + "exceeds the server's capacity. If the server is too old to tell its capacity, the "
          + "limit is half of the room for temporary files.",
      "%nCtrl-C exits with 130."
    })
final class MemoryPutCommand implements Callable<Integer> {
  private record Target(Space space, boolean created) {}

  @Parameters(
      index = "0",
      paramLabel = "TAG",
      converter = MemoryCommand.Name.class,
      description = "Any text of up to 255 bytes.")
  private String tag = "";

  @Parameters(index = "1", paramLabel = "FILE", description = "The file, or - for standard input.")
  private Path file = Path.of("");

  @Option(
      names = "--replace",
      description = "Replace a block that has this tag. The server needs room for both.")
  private boolean replace;

  @Mixin private MemoryAccess access = new MemoryAccess();
  @Mixin private TransferProgress progress = new TransferProgress();
  @Mixin private Output output = new Output();

  @Override
  public Integer call() throws IOException {
    try (FileChannel in = open()) {
      return access.run((client, interruption) -> put(client, interruption, in));
    }
  }

  private void put(MemoryClient client, Interruption interruption, FileChannel in)
      throws IOException {
    long size = in.size();
    Target target = createOrRecover(client, interruption);
    boolean created = target.created;
    try (Space space = target.space) {
      try {
        store(space, in, size, interruption);
      } catch (RuntimeException e) {
        if (created) {
          discard(space, e);
        }
        throw e;
      }
    }
    String where = created ? ", in the new space '" + access.space() + "'" : "";
    output.text(Text.printable("stored '" + tag + "', " + Text.bytes(size) + where));
    output.json(
        new TreeMap<>(
            Map.of("space", access.space(), "tag", tag, "bytes", size, "created", created)));
  }

  private void store(Space space, FileChannel in, long size, Interruption interruption) {
    try (TransferProgress.Meter meter = progress.start(output.err(), size);
        Transaction transaction = space.begin()) {
      if (replace && space.find(tag).isPresent()) {
        transaction.free(tag);
      }
      transaction.allocate(
          tag,
          size,
          (offset, into) -> {
            interruption.check();
            read(in, offset, into.asByteBuffer(), size);
            meter.reached(offset + into.byteSize());
          });
      MemoryAccess.commit(space, transaction);
    }
  }

  private void read(FileChannel in, long offset, ByteBuffer into, long size) throws IOException {
    int read = 0;
    while (into.hasRemaining() && read >= 0) {
      read = in.read(into, offset + into.position());
    }
    if (into.hasRemaining() || in.size() != size) {
      throw new IOException(file + ": its size changed while it was read; nothing was stored");
    }
  }

  /** Either can lose a race with another command, which makes the other right. */
  private Target createOrRecover(MemoryClient client, Interruption interruption) {
    for (boolean create = false; ; create = !create) {
      try {
        return new Target(
            create ? client.create(access.space()) : access.recover(client, interruption), create);
      } catch (MemoryException e) {
        if (e.reason() != Reason.SPACE_EXISTS && e.reason() != Reason.NO_SUCH_SPACE) {
          throw e;
        }
      }
    }
  }

  /** Leaves no empty space behind, where a later command should be told that there is none. */
  private static void discard(Space space, RuntimeException cause) {
    try {
      space.destroy();
    } catch (MemoryException e) {
      cause.addSuppressed(e);
    }
  }

  private FileChannel open() throws IOException {
    if (file.toString().equals("-")) {
      return spool(System.in);
    }
    if (Files.isDirectory(file)) {
      throw CommandFailure.usage(file + ": is a folder");
    }
    if (Files.isRegularFile(file) && Files.size(file) > 0) {
      return FileChannel.open(file);
    }
    try (InputStream in = Files.newInputStream(file)) {
      return spool(in);
    }
  }

  /** Holds no space meanwhile, since the input may come from a command that needs it. */
  private FileChannel spool(InputStream in) throws IOException {
    return Spool.of(file, in, access.capacityBytes());
  }
}
