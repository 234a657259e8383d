package dev.twinwire.spark;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.shuffle.DownloadFile;
import org.apache.spark.network.shuffle.DownloadFileManager;
import org.apache.spark.network.shuffle.DownloadFileWritableChannel;
import org.apache.spark.network.util.TransportConf;
import org.jspecify.annotations.Nullable;

/** Writes each block to a temporary file, which its task deletes when it ends. */
final class DiskSink implements BlockSink {
  private record Download(DownloadFile file, DownloadFileWritableChannel channel) {}

  private final DownloadFileManager files;
  private final TransportConf network;
  private final Consumer<ManagedBuffer> receiver;
  private @Nullable Download current;

  DiskSink(DownloadFileManager files, TransportConf network, Consumer<ManagedBuffer> receiver) {
    this.files = files;
    this.network = network;
    this.receiver = receiver;
  }

  @Override
  public void append(Chunk chunk, MemorySegment piece) throws IOException {
    if (current == null) {
      DownloadFile file = files.createTempFile(network);
      current = new Download(file, file.openForWriting());
    }
    ByteBuffer bytes = piece.asByteBuffer();
    while (bytes.hasRemaining()) {
      current.channel().write(bytes);
    }
  }

  @Override
  public void endBlock() throws IOException {
    Download done = Objects.requireNonNull(current);
    ManagedBuffer block = done.channel().closeAndRead();
    current = null;
    // It refuses once the task has ended, and then nobody reads the block.
    if (!files.registerTempFileToClean(done.file())) {
      done.file().delete();
    }
    receiver.accept(block);
  }

  @Override
  public void close() throws IOException {
    if (current != null) {
      try {
        current.channel().close();
      } finally {
        current.file().delete();
      }
    }
  }
}
