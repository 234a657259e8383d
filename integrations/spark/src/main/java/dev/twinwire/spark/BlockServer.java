package dev.twinwire.spark;

import dev.twinwire.BlockingCallHandler;
import dev.twinwire.SharedCall;
import dev.twinwire.SharedWorker;
import dev.twinwire.spark.Protocol.Block;
import dev.twinwire.spark.Protocol.Extent;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;

/**
 * Answers peers' calls for this executor's blocks. Each call has a thread, so the worker never
 * waits for the disk.
 *
 * <p>A file is mapped for one reply only. Mappings that stayed would count as the executor's
 * resident memory, for which YARN kills containers, and would keep deleted files on the disk.
 */
final class BlockServer {
  /** How many of one peer's calls are served at once, unless the settings say otherwise. */
  static final int READS_PER_PEER = 16;

  /** Bounds the memory of replies, and leaves room for others when a few peers stand still. */
  private static final int READS = 8 * READS_PER_PEER;

  /** Below this, to map and register an extent costs more than to copy it. */
  private static final int LEAST_MAPPED_BYTES = 64 << 10;

  private final ShuffleFiles files;
  private final Chunks chunks;
  private final Gate gate;
  private final Semaphore reads = new Semaphore(READS, true);

  BlockServer(ShuffleFiles files, Chunks chunks, Gate gate) {
    this.files = files;
    this.chunks = chunks;
    this.gate = gate;
  }

  void serveOn(SharedWorker worker) {
    worker.handleBlocking(Protocol.LOCATE, guarded(this::locate));
    worker.handleBlocking(Protocol.READ, guarded(this::read));
  }

  private BlockingCallHandler guarded(BlockingCallHandler handler) {
    return call -> {
      if (gate.admits(call.endpoint())) {
        handler.onCall(call);
      } else {
        call.fail("spark.authenticate is on, and this connection has not proved the secret");
      }
    };
  }

  private void locate(SharedCall call) throws IOException {
    List<Extent> extents = new ArrayList<>();
    for (Block block : Block.decode(call.body())) {
      extents.add(files.locate(block));
    }
    call.reply(Extent.encode(extents));
  }

  private void read(SharedCall call) throws IOException, InterruptedException {
    List<Extent> extents = Extent.decode(call.body());
    long bytes = extents.stream().mapToLong(Extent::length).reduce(0, Math::addExact);
    if (bytes > Chunk.MAX_BYTES) {
      throw new IllegalArgumentException("a read has at most " + Chunk.MAX_BYTES + " bytes");
    }
    reads.acquire();
    try {
      if (bytes >= (long) extents.size() * LEAST_MAPPED_BYTES) {
        replyFromMappings(call, extents);
      } else {
        replyFromCopy(call, extents, bytes);
      }
    } finally {
      reads.release();
    }
  }

  /**
   * To close a shared arena, the JVM interrupts every thread, which is too dear to do for each
   * reply. So the arena is confined, and the worker gets bare addresses. That is safe because
   * nothing is unmapped until the reply has ended.
   */
  @SuppressWarnings("restricted")
  private void replyFromMappings(SharedCall call, List<Extent> extents) throws IOException {
    try (Arena arena = Arena.ofConfined()) {
      List<MemorySegment> parts = new ArrayList<>();
      for (Extent extent : extents) {
        try (FileChannel file = open(extent)) {
          MemorySegment part =
              file.map(FileChannel.MapMode.READ_ONLY, extent.offset(), extent.length(), arena);
          if (!part.isLoaded()) {
            part.load();
          }
          parts.add(MemorySegment.ofAddress(part.address()).reinterpret(part.byteSize()));
        }
      }
      replyAndWait(call, parts);
    }
  }

  private void replyFromCopy(SharedCall call, List<Extent> extents, long bytes) throws IOException {
    Chunk copy = chunks.allocate(bytes);
    try {
      ByteBuffer to = copy.memory().asByteBuffer();
      for (Extent extent : extents) {
        int start = to.position();
        to.limit(start + (int) extent.length());
        try (FileChannel file = open(extent)) {
          while (to.hasRemaining()) {
            if (file.read(to, extent.offset() + to.position() - start) < 0) {
              throw new EOFException("the file of " + extent + " was cut short");
            }
          }
        }
      }
      replyAndWait(call, List.of(copy.memory()));
    } finally {
      copy.release();
    }
  }

  private FileChannel open(Extent extent) throws IOException {
    Path path = files.dataFile(extent.shuffleId(), extent.mapId());
    FileChannel file = FileChannel.open(path);
    if (extent.offset() + extent.length() > file.size()) {
      file.close();
      throw new EOFException(path + " ends before " + extent);
    }
    return file;
  }

  /** Returns when the memory is ours again. A reply that fails is for its caller to report. */
  private static void replyAndWait(SharedCall call, List<MemorySegment> parts) {
    call.replyAsync(parts).handle((_, _) -> true).join();
  }
}
