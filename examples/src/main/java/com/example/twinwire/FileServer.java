package com.example.twinwire;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.nio.channels.FileChannel.MapMode.READ_ONLY;

import dev.twinwire.Settings;
import dev.twinwire.SharedListener;
import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Serves one file to {@link FileClient}, until it is stopped. Takes the file and a port. */
public final class FileServer {
  private FileServer() {}

  // doc:begin file-serve
  static final int READ = 1; // The handler's id.
  static final int BAD_OFFSET = 1; // An error code of our own.
  static final int CHUNK = 1 << 20;

  static SharedListener serve(SharedWorker worker, MemorySegment file, int port) {
    worker.handleBlocking(
        READ,
        call -> {
          long offset = call.body().get(JAVA_LONG_UNALIGNED, 0);
          if (offset < 0 || offset > file.byteSize()) {
            call.fail(BAD_OFFSET, "the file has no offset " + offset);
          } else {
            call.reply(file.asSlice(offset, Math.min(CHUNK, file.byteSize() - offset)));
          }
        });
    return worker.listen(port);
  }

  // doc:end

  public static void main(String[] args) throws IOException, InterruptedException {
    if (args.length != 2) {
      System.err.println("usage: FileServer FILE PORT");
      System.exit(2);
    }
    // doc:begin file-main
    Settings settings = Settings.builder().backend("best").loadEnvironment().build();
    try (FileChannel channel = FileChannel.open(Path.of(args[0]));
        Twinwire twinwire = Twinwire.open(settings)) {
      MemorySegment file = channel.map(READ_ONLY, 0, channel.size(), Arena.ofAuto());
      SharedListener listener = serve(twinwire.newSharedWorker(), file, Integer.parseInt(args[1]));
      System.out.println("serving on " + listener.reachableAddress());
      Thread.currentThread().join(); // A worker does not keep the JVM alive.
    }
    // doc:end
  }
}
