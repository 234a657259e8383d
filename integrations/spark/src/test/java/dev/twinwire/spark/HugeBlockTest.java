package dev.twinwire.spark;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.Settings;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.Twinwire;
import dev.twinwire.spark.Protocol.Extent;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each step with numbers beyond an int, but without the memory. The benchmark can do it all. */
class HugeBlockTest {
  private static final long HUGE = 5L << 30;

  @Test
  void readsCoverItExactly() {
    List<Read> reads = Read.plan(List.of(new Extent(0, 0, 7, HUGE + 1)));

    long offset = 7;
    for (Read read : reads) {
      long length = Math.min(Chunk.MAX_BYTES, HUGE + 8 - offset);
      assertThat(read.pieces())
          .containsExactly(new Read.Piece(new Extent(0, 0, offset, length), length == 1));
      offset += length;
    }
    assertThat(offset).isEqualTo(HUGE + 8);
  }

  @Test
  void serverReachesItsEnd(@TempDir Path folder) throws IOException, InterruptedException {
    try (Rig rig = new Rig(folder);
        Twinwire client = Twinwire.open(Settings.builder().backend("tcp").build());
        RandomAccessFile sparse = new RandomAccessFile(rig.path(0).toFile(), "rw")) {
      sparse.seek(HUGE);
      sparse.write(42);
      rig.server(null);
      byte[] token = new Credentials(Rig.APP, null).token(Rig.SERVER);
      SharedEndpoint server =
          client.newSharedWorker().connect(rig.directory.get(Rig.SERVER), token);

      for (int length : new int[] {1, Chunk.MAX_BYTES}) {
        Extent tail = new Extent(0, 0, HUGE + 1 - length, length);
        MemorySegment reply = server.call(Protocol.READ, Extent.encode(List.of(tail)));
        assertThat(reply.get(JAVA_BYTE, length - 1)).isEqualTo((byte) 42);
      }
    }
  }

  @Test
  void streamReachesItsEnd() throws IOException {
    byte[] piece = new byte[Chunk.MAX_BYTES];
    piece[piece.length - 1] = 42;
    List<MemorySegment> pieces =
        Collections.nCopies((int) (HUGE / piece.length), MemorySegment.ofArray(piece));
    MemoryBlock block = new MemoryBlock(List.of(), pieces, _ -> {});
    InputStream stream = block.createInputStream();

    assertThat(block.size()).isEqualTo(HUGE);
    assertThat(stream.available()).isEqualTo(Integer.MAX_VALUE);
    stream.skipNBytes(HUGE - 2);
    assertThat(stream.readAllBytes()).containsExactly(0, 42);
  }
}
