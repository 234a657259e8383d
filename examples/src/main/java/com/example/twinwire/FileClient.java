package com.example.twinwire;

import static com.example.twinwire.FileServer.CHUNK;
import static com.example.twinwire.FileServer.READ;
import static dev.twinwire.Status.PEER_CLOSED;
import static dev.twinwire.Status.PEER_FAILED;
import static dev.twinwire.Status.TIMED_OUT;
import static dev.twinwire.Status.UNREACHABLE;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.twinwire.Buffer;
import dev.twinwire.RequestFailedException;
import dev.twinwire.Settings;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Set;

/**
 * Copies the file of a {@link FileServer} to standard output, and waits for a server that is down.
 * Takes the host and the port.
 */
public final class FileClient {
  private FileClient() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    if (args.length != 2) {
      System.err.println("usage: FileClient HOST PORT");
      System.exit(2);
    }
    Settings settings = Settings.builder().backend("best").loadEnvironment().build();
    try (Twinwire twinwire = Twinwire.open(settings)) {
      download(twinwire.newSharedWorker(), args[0], Integer.parseInt(args[1]), System.out);
    }
    if (System.out.checkError()) {
      throw new IOException("cannot write to standard output");
    }
  }

  // doc:begin file-retry
  static MemorySegment read(SharedEndpoint server, long offset, MemorySegment into)
      throws InterruptedException {
    MemorySegment body = MemorySegment.ofArray(new long[] {offset});
    while (true) {
      try {
        return server.withTimeout(Duration.ofSeconds(5)).call(READ, body, into);
      } catch (RequestFailedException e) {
        if (!Set.of(TIMED_OUT, UNREACHABLE, PEER_FAILED, PEER_CLOSED).contains(e.status())) {
          throw e;
        }
        System.err.println("trying again after " + e.getMessage());
      }
    }
  }

  // doc:end

  // doc:begin file-download
  static void download(SharedWorker worker, String host, int port, OutputStream out)
      throws IOException, InterruptedException {
    try (SharedEndpoint server = worker.reconnecting(host, port);
        Buffer buffer = worker.allocate(CHUNK)) {
      long offset = 0;
      MemorySegment chunk;
      do {
        chunk = read(server, offset, buffer.segment());
        out.write(chunk.toArray(JAVA_BYTE));
        offset += chunk.byteSize();
      } while (chunk.byteSize() > 0);
    }
  }
  // doc:end
}
