package dev.twinwire.spark;

import dev.twinwire.LimitException;
import dev.twinwire.RequestFailedException;
import dev.twinwire.Status;
import dev.twinwire.spark.Protocol.Block;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.apache.spark.ExecutorDeadException;
import org.apache.spark.network.buffer.ManagedBuffer;
import org.apache.spark.network.shuffle.BlockFetchingListener;
import org.apache.spark.network.shuffle.DownloadFileManager;
import org.apache.spark.network.shuffle.RetryingBlockTransferor;
import org.apache.spark.network.util.TransportConf;
import org.jspecify.annotations.Nullable;

/** Runs one task's requests, each on a thread of its own, and owns the blocks that they bring. */
final class Fetcher implements AutoCloseable {
  private final Peers peers;
  private final Chunks chunks;
  private final Executor threads;
  private final TransportConf network;
  private final Consumer<Fetcher> onClose;
  private final Set<MemoryBlock> live = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  Fetcher(
      Peers peers,
      Chunks chunks,
      Executor threads,
      TransportConf network,
      Consumer<Fetcher> onClose) {
    this.peers = peers;
    this.chunks = chunks;
    this.threads = threads;
    this.network = network;
    this.onClose = onClose;
  }

  /** Starts a request. The listener hears of each block once, unless this is closed first. */
  void fetch(
      String executorId,
      String[] blockIds,
      BlockFetchingListener listener,
      @Nullable DownloadFileManager toDisk) {
    RetryingBlockTransferor.BlockTransferStarter starter =
        (missing, retrying) -> {
          if (!closed) {
            threads.execute(() ->
                attempt(executorId, List.of(missing), (BlockFetchingListener) retrying, toDisk));
          }
        };
    new RetryingBlockTransferor(network, starter, blockIds, listener).start();
  }

  private void attempt(
      String executorId,
      List<String> blockIds,
      BlockFetchingListener listener,
      @Nullable DownloadFileManager toDisk) {
    Queue<String> missing = new ArrayDeque<>(blockIds);
    Consumer<ManagedBuffer> receiver =
        block -> {
          if (!closed) {
            listener.onBlockFetchSuccess(missing.element(), block);
          }
          missing.remove();
        };
    try (BlockSink sink =
        toDisk == null ? new MemorySink(live, receiver) : new DiskSink(toDisk, network, receiver)) {
      List<Block> blocks = blockIds.stream().map(Block::named).toList();
      new Fetch(peers.connection(executorId), chunks, sink).run(blocks, () -> !closed);
    } catch (Throwable e) {
      // An executor that is stopping must not have Spark blame a healthy peer.
      if (!closed) {
        Throwable failure = forSpark(executorId, e);
        missing.forEach(blockId -> listener.onBlockFetchFailure(blockId, failure));
      }
    }
  }

  /** Spark tries again after an {@link IOException}, and takes anything else as final. */
  private Throwable forSpark(String executorId, Throwable thrown) {
    Throwable cause =
        thrown instanceof ExecutionException && thrown.getCause() != null
            ? thrown.getCause()
            : thrown;
    if (!mayPass(cause)) {
      return cause;
    }
    try {
      peers.addressOf(executorId);
    } catch (ExecutorDeadException gone) {
      gone.addSuppressed(cause);
      return gone;
    } catch (Exception driverIsSilent) {
      cause.addSuppressed(driverIsSilent);
    }
    return new IOException(
        "cannot fetch from executor " + executorId + " over Twinwire: " + cause.getMessage(),
        cause);
  }

  /** The peer's own answer, such as that a file is missing, would be the same again. */
  private static boolean mayPass(Throwable cause) {
    return cause instanceof LimitException
        || (cause instanceof RequestFailedException failed
            && !failed.status().equals(Status.REMOTE_ERROR));
  }

  /** Frees the blocks at once. Requests end by themselves, after the reads that are under way. */
  @Override
  public void close() {
    closed = true;
    live.forEach(MemoryBlock::free);
    onClose.accept(this);
  }
}
