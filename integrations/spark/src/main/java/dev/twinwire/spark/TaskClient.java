package dev.twinwire.spark;

import java.util.function.Supplier;
import org.apache.spark.network.shuffle.BlockFetchingListener;
import org.apache.spark.network.shuffle.BlockStoreClient;
import org.apache.spark.network.shuffle.DownloadFileManager;
import org.apache.spark.network.shuffle.checksum.Cause;
import org.jspecify.annotations.Nullable;

/**
 * What Spark's fetch iterator sends its requests to. It lasts for one task, and its close ends that
 * task's fetches and frees its blocks.
 */
final class TaskClient extends BlockStoreClient {
  private final Supplier<Transport> transport;
  private final BlockStoreClient sparks;
  private @Nullable Fetcher fetcher;
  private boolean closed;

  /**
   * Creates a client, which asks for the transport only when a block is remote.
   *
   * @param sparks Spark's own client, for what moves no blocks
   */
  TaskClient(Supplier<Transport> transport, BlockStoreClient sparks) {
    this.transport = transport;
    this.sparks = sparks;
  }

  @Override
  public void fetchBlocks(
      String host,
      int port,
      String executorId,
      String[] blockIds,
      BlockFetchingListener listener,
      @Nullable DownloadFileManager toDisk) {
    fetcher().fetch(executorId, blockIds, listener, toDisk);
  }

  private synchronized Fetcher fetcher() {
    if (closed) {
      throw new IllegalStateException("the task has ended");
    }
    if (fetcher == null) {
      fetcher = transport.get().newFetcher();
    }
    return fetcher;
  }

  @Override
  public Cause diagnoseCorruption(
      String host,
      int port,
      String executorId,
      int shuffleId,
      long mapId,
      int reduceId,
      long checksum,
      String algorithm) {
    return sparks.diagnoseCorruption(
        host, port, executorId, shuffleId, mapId, reduceId, checksum, algorithm);
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (fetcher != null) {
      fetcher.close();
    }
  }
}
