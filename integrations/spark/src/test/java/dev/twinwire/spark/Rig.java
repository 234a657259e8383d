package dev.twinwire.spark;

import dev.twinwire.Twinwire;
import dev.twinwire.spark.Protocol.Block;
import dev.twinwire.spark.Protocol.Extent;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.apache.spark.SparkConf;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.shuffle.BlockFetchingListener;
import org.apache.spark.network.shuffle.DownloadFileManager;

/**
 * Transports in this process, over real backends, with no Spark around them. Map task n has one
 * block, which fills its file apart from a byte at each end. The close audits every transport.
 */
final class Rig implements ShuffleFiles, AutoCloseable {
  static final String APP = "app-1";
  static final String SERVER = "7";

  final SparkConf conf =
      new SparkConf(false)
          .set("spark.twinwire.backend", "tcp")
          .set("spark.shuffle.io.retryWait", "0s");
  final Map<String, InetSocketAddress> directory = new ConcurrentHashMap<>();
  final AtomicInteger locates = new AtomicInteger();
  final AtomicInteger reads = new AtomicInteger();

  /** Each read takes one, and waits while there is none. */
  final Semaphore readPermits = new Semaphore(Integer.MAX_VALUE / 2);

  private final Path folder;
  private final Deque<Transport> transports = new ArrayDeque<>();

  Rig(Path folder) {
    this.folder = folder;
  }

  Transport client(String secret) {
    return open(Twinwire.open(Options.of(conf).settings()), new Credentials(APP, secret));
  }

  Transport server(String secret) {
    Transport server = client(secret);
    directory.put(SERVER, server.serve(SERVER, this));
    return server;
  }

  Transport open(Twinwire twinwire, Credentials credentials) {
    transports.push(
        new Transport(twinwire, credentials, directory::get, Options.of(conf).network()));
    return transports.element();
  }

  /** Writes the block of a map task, and returns its bytes. */
  byte[] write(long mapId, int length) throws IOException {
    byte[] file = new byte[length + 2];
    new SplittableRandom(mapId).nextBytes(file);
    Files.write(path(mapId), file);
    return Arrays.copyOfRange(file, 1, length + 1);
  }

  Path path(long mapId) {
    return folder.resolve(mapId + ".data");
  }

  @Override
  public Extent locate(Block block) throws IOException {
    locates.incrementAndGet();
    return new Extent(block.shuffleId(), block.mapId(), 1, Files.size(path(block.mapId())) - 2);
  }

  @Override
  public Path dataFile(int shuffleId, long mapId) {
    reads.incrementAndGet();
    try {
      readPermits.acquire();
    } catch (InterruptedException e) {
      throw new IllegalStateException("the server is closing", e);
    }
    return path(mapId);
  }

  /** Fetches the block of map task 0 into memory. */
  static CompletableFuture<ManagedBuffer> fetchOne(Fetcher fetcher) {
    return fetch(fetcher, 1, null).getFirst();
  }

  /** Fetches the blocks of the first map tasks in one request, and retains them as Spark does. */
  static List<CompletableFuture<ManagedBuffer>> fetch(
      Fetcher fetcher, int maps, DownloadFileManager toDisk) {
    Map<String, CompletableFuture<ManagedBuffer>> blocks = new LinkedHashMap<>();
    LongStream.range(0, maps)
        .forEach(map -> blocks.put("shuffle_0_" + map + "_0", new CompletableFuture<>()));
    BlockFetchingListener listener =
        new BlockFetchingListener() {
          @Override
          public void onBlockFetchSuccess(String id, ManagedBuffer block) {
            blocks.get(id).complete(block.retain());
          }

          @Override
          public void onBlockFetchFailure(String id, Throwable failure) {
            blocks.get(id).completeExceptionally(failure);
          }
        };
    fetcher.fetch(SERVER, blocks.keySet().toArray(String[]::new), listener, toDisk);
    return List.copyOf(blocks.values());
  }

  static byte[] bytes(CompletableFuture<ManagedBuffer> block) throws IOException {
    try (var stream = block.join().createInputStream()) {
      return stream.readAllBytes();
    }
  }

  @Override
  public void close() {
    transports.forEach(Transport::close);
  }
}
