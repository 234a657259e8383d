package dev.twinwire.cli;

import dev.twinwire.memory.Block;
import dev.twinwire.memory.MemoryClient;
import dev.twinwire.memory.Space;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Fetches a block into a file. */
@Command(
    name = "get",
    description = "Fetch a block. An existing file is replaced only once all of it has arrived.",
    footer = {"%nCtrl-C exits with 130."})
final class MemoryGetCommand implements Callable<Integer> {
  private static final int CHUNK_BYTES = 4 << 20;
  private static final Set<String> STANDARD_OUTPUT =
      Set.of("-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1");

  @Parameters(
      index = "0",
      paramLabel = "TAG",
      converter = MemoryCommand.Name.class,
      description = "The block's tag.")
  private String tag = "";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "FILE",
      description = "The file (default: - for standard output).")
  private Path file = Path.of("-");

  @Mixin private MemoryAccess access = new MemoryAccess();
  @Mixin private TransferProgress progress = new TransferProgress();
  @Mixin private Output output = new Output();

  @Override
  public Integer call() throws IOException {
    if (toStandardOutput() && output.isJson()) {
      throw CommandFailure.usage("--json needs standard output for itself; name a FILE");
    }
    if (!toStandardOutput()) {
      Destinations.requireFile(file);
    }
    return access.run(this::get);
  }

  private boolean toStandardOutput() {
    return STANDARD_OUTPUT.contains(file.toString());
  }

  private void get(MemoryClient client, Interruption interruption) {
    try (Space space = access.recover(client, interruption)) {
      Block block = space.block(tag);
      if (toStandardOutput()) {
        copy(block, new FileOutputStream(FileDescriptor.out).getChannel(), interruption);
        return;
      }
      if (Files.exists(file) && !Files.isRegularFile(file)) {
        try (FileChannel device = FileChannel.open(file, StandardOpenOption.WRITE)) {
          copy(block, device, interruption);
        }
      } else {
        replace(block, interruption);
      }
      output.text(Text.printable("fetched '" + tag + "', " + Text.bytes(block.size())));
      output.json(
          new TreeMap<>(Map.of("space", access.space(), "tag", tag, "bytes", block.size())));
    } catch (IOException e) {
      throw CommandFailure.about(toStandardOutput() ? "standard output" : file, e);
    }
  }

  /** Writes beside the file and renames, so that it is either as it was or complete. */
  private void replace(Block block, Interruption interruption) throws IOException {
    boolean exists = Files.exists(file);
    Path target = exists ? file.toRealPath() : file.toAbsolutePath();
    Path folder = Objects.requireNonNull(target.getParent()).toRealPath();
    Path partial = folder.resolve(".twinwire-" + UUID.randomUUID() + ".part");
    // For a signal that comes while the server keeps this thread waiting.
    partial.toFile().deleteOnExit();
    try {
      try (FileChannel out =
          FileChannel.open(partial, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
        if (exists) {
          Files.setPosixFilePermissions(partial, Files.getPosixFilePermissions(target));
        }
        copy(block, out, interruption);
        out.force(false);
      }
      Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(partial);
    }
  }

  private void copy(Block block, FileChannel out, Interruption interruption) throws IOException {
    try (Arena arena = Arena.ofShared();
        TransferProgress.Meter meter = progress.start(output.err(), block.size())) {
      MemorySegment buffer = arena.allocate(Math.min(CHUNK_BYTES, block.size()));
      for (long at = 0; at < block.size(); at += CHUNK_BYTES) {
        interruption.check();
        MemorySegment chunk = buffer.asSlice(0, Math.min(CHUNK_BYTES, block.size() - at));
        block.read(at, chunk);
        for (ByteBuffer rest = chunk.asByteBuffer(); rest.hasRemaining(); ) {
          out.write(rest);
        }
        meter.reached(at + chunk.byteSize());
      }
    }
  }
}
