package dev.twinwire.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.ExecutorDeadException;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.shuffle.DownloadFile;
import org.apache.spark.network.shuffle.DownloadFileManager;
import org.apache.spark.network.shuffle.SimpleDownloadFile;
import org.apache.spark.network.util.TransportConf;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class FetchTest {
  private static final int MIB = 1 << 20;
  private static final int LONG_BLOCK = 40 * MIB;

  @TempDir Path folder;
  @TempDir Path downloads;
  @AutoClose Rig rig;

  @BeforeEach
  void makeRig() {
    rig = new Rig(folder);
  }

  @ParameterizedTest
  @CsvSource({"tcp, false", "shm, false", "tcp, true"})
  void blocksOfEverySizeArriveIntact(String backend, boolean toDisk) throws IOException {
    rig.conf.set("spark.twinwire.backend", backend);
    List<byte[]> blocks = new ArrayList<>();
    for (int size : new int[] {0, MIB, 0, MIB - 1, 2, 9 * MIB + 1, 70_000, 0}) {
      blocks.add(rig.write(blocks.size(), size));
    }
    while (blocks.size() < Protocol.MAX_ITEMS + 50) {
      blocks.add(rig.write(blocks.size(), blocks.size()));
    }
    rig.server(null);
    Transport client = rig.client(null);

    var fetched = Rig.fetch(client.newFetcher(), blocks.size(), toDisk ? new Downloads() : null);

    for (int i = 0; i < blocks.size(); i++) {
      assertThat(Arrays.mismatch(Rig.bytes(fetched.get(i)), blocks.get(i)))
          .as("block %d", i)
          .isEqualTo(-1);
      fetched.get(i).join().release();
    }
    await().until(() -> client.heldBytes() == 0);
  }

  @Test
  void requestForAnEmptyBlockAloneSucceeds() throws IOException {
    rig.write(0, 0);
    rig.server(null);

    assertThat(Rig.fetchOne(rig.client(null).newFetcher()).join().size()).isZero();
  }

  @Test
  void tasksThatHoldMoreThanThePinLimitKeepNobodyWaiting() throws IOException {
    rig.conf.set("spark.twinwire.pinLimitBytes", "4m");
    byte[] block = rig.write(0, 5 * MIB);
    Transport server = rig.server(null);
    Transport client = rig.client(null);

    var held = IntStream.range(0, 12).mapToObj(_ -> Rig.fetchOne(client.newFetcher())).toList();
    held.forEach(CompletableFuture::join);
    server.close();
    rig.server(null);
    var onANewConnection = Rig.fetchOne(client.newFetcher());

    for (var each : Stream.concat(held.stream(), Stream.of(onANewConnection)).toList()) {
      assertThat(Arrays.mismatch(Rig.bytes(each), block)).isEqualTo(-1);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void taskThatEndsInMidBlockLeavesNothing(boolean toDisk) throws IOException {
    rig.write(0, LONG_BLOCK);
    rig.server(null);
    Transport client = rig.client(null);
    Fetcher fetcher = client.newFetcher();
    var block = startAndStall(fetcher, toDisk ? new Downloads() : null);

    fetcher.close();
    resume();

    await().until(() -> client.heldBytes() == 0 && downloads.toFile().list().length == 0);
    assertThat(block).isNotDone();
    assertThat(client.statistics().bytesReceived()).isLessThan(LONG_BLOCK);
  }

  @Test
  void stopInMidFetchPassesTheAuditAndBlamesNoPeer() throws IOException {
    rig.write(0, LONG_BLOCK);
    rig.server(null);
    Transport client = rig.client(null);
    var block = startAndStall(client.newFetcher(), null);

    client.close();
    resume();

    assertThat(client.statistics().liveBuffers()).isZero();
    assertThat(block).isNotDone();
  }

  @Test
  void blockCannotBeReadOnceItsTaskHasEnded() throws IOException {
    rig.write(0, 100);
    rig.server(null);
    Fetcher fetcher = rig.client(null).newFetcher();
    ManagedBuffer block = Rig.fetchOne(fetcher).join();
    InputStream stream = block.createInputStream();

    fetcher.close();
    block.release();

    assertThatThrownBy(stream::read).hasMessage("this shuffle block has been freed");
  }

  @Test
  void brokenConnectionIsMadeAgain() throws IOException {
    rig.conf.set("spark.shuffle.io.retryWait", "1s");
    byte[] expected = rig.write(0, LONG_BLOCK);
    Transport first = rig.server(null);
    var block = startAndStall(rig.client(null).newFetcher(), null);

    rig.server(null);
    first.close();
    resume();

    assertThat(Arrays.mismatch(Rig.bytes(block), expected)).isEqualTo(-1);
    assertThat(rig.locates).hasValue(2);
  }

  @Test
  void executorThatTheDriverHasLostIsNotTriedAgain() throws IOException {
    rig.conf.set("spark.shuffle.io.retryWait", "1h");
    rig.write(0, LONG_BLOCK);
    Transport server = rig.server(null);
    var block = startAndStall(rig.client(null).newFetcher(), null);

    rig.directory.clear();
    server.close();

    assertThatThrownBy(block::join).hasCauseInstanceOf(ExecutorDeadException.class);
  }

  @Test
  void executorThatNeverAnswersFailsTheFetch() throws IOException {
    rig.write(0, LONG_BLOCK);
    rig.server(null);
    rig.conf.set("spark.network.timeout", "1s").set("spark.shuffle.io.maxRetries", "0");
    rig.readPermits.drainPermits();

    var block = Rig.fetchOne(rig.client(null).newFetcher());

    assertThatThrownBy(block::join).hasMessageContainingAll("executor 7", "timed-out");
  }

  @Test
  void missingFileIsNotAskedForAgain() {
    rig.server(null);

    assertThatThrownBy(Rig.fetchOne(rig.client(null).newFetcher())::join)
        .hasMessageContainingAll(NoSuchFileException.class.getSimpleName(), "0.data");
    assertThat(rig.locates).hasValue(1);
  }

  /** Starts to fetch a block, and returns when some of it has been sent and the rest is held up. */
  private CompletableFuture<ManagedBuffer> startAndStall(Fetcher fetcher, Downloads toDisk) {
    rig.readPermits.drainPermits();
    rig.readPermits.release(Fetch.WINDOW);
    var block = Rig.fetch(fetcher, 1, toDisk).getFirst();
    await().until(() -> rig.reads.get() == 2 * Fetch.WINDOW);
    return block;
  }

  private void resume() {
    rig.readPermits.release(1000);
  }

  private final class Downloads implements DownloadFileManager {
    private final AtomicInteger count = new AtomicInteger();

    @Override
    public DownloadFile createTempFile(TransportConf conf) {
      return new SimpleDownloadFile(
          downloads.resolve("t" + count.incrementAndGet()).toFile(), conf);
    }

    @Override
    public boolean registerTempFileToClean(DownloadFile file) {
      return true;
    }
  }
}
