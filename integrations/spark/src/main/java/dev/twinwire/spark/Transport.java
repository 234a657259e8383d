package dev.twinwire.spark;

import dev.twinwire.Inbox;
import dev.twinwire.LeakException;
import dev.twinwire.RequestFailedException;
import dev.twinwire.SharedListener;
import dev.twinwire.SharedWorker;
import dev.twinwire.Statistics;
import dev.twinwire.Status;
import dev.twinwire.Twinwire;
import java.net.InetSocketAddress;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.network.util.TransportConf;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A process's one worker, with all that fetches and serves on it. */
final class Transport implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Transport.class);

  private final Twinwire twinwire;
  private final SharedWorker worker;
  private final Credentials credentials;
  private final TransportConf network;
  private final Chunks chunks;
  private final Peers peers;
  private final Set<Fetcher> fetchers = ConcurrentHashMap.newKeySet();
  private @Nullable Gate gate;
  private volatile boolean closed;

  /** Takes over the context. */
  Transport(
      Twinwire twinwire, Credentials credentials, Directory directory, TransportConf network) {
    this.twinwire = twinwire;
    this.credentials = credentials;
    this.network = network;
    worker = twinwire.newSharedWorker();
    long pinLimit = Math.min(twinwire.settings().pinLimitBytes(), twinwire.host().pinLimitBytes());
    chunks = new Chunks(worker, pinLimit);
    peers =
        new Peers(worker, credentials, directory, Options.timeout(network.connectionTimeoutMs()));
  }

  /** Starts to serve blocks on a free port, and returns the address for peers. */
  synchronized InetSocketAddress serve(String executorId, ShuffleFiles files) {
    gate = new Gate(twinwire, worker, credentials, executorId);
    new BlockServer(files, chunks, gate).serveOn(worker);
    SharedListener listener = worker.listen(0, gate::onConnect);
    twinwire.executor().execute(this::watch);
    InetSocketAddress address = listener.reachableAddress();
    LOG.info("Serving shuffle blocks at {} over {}", address, twinwire.backendName());
    return address;
  }

  /**
   * An executor whose device has failed would fail every fetch, and Spark would blame its peers. An
   * uncaught exception makes it exit instead, so that Spark replaces it.
   */
  private void watch() {
    while (!closed) {
      try {
        // Peers send only calls, so this waits until the device fails.
        worker.discard(0, Inbox.ANY_TAG);
      } catch (RequestFailedException e) {
        if (e.status().equals(Status.DEVICE_FAILED) && !closed) {
          throw new IllegalStateException("Twinwire can serve no more shuffle blocks", e);
        }
      } catch (InterruptedException _) {
        return;
      }
    }
  }

  synchronized Fetcher newFetcher() {
    if (closed) {
      throw new IllegalStateException("the shuffle manager has stopped");
    }
    Fetcher fetcher = new Fetcher(peers, chunks, twinwire.executor(), network, fetchers::remove);
    fetchers.add(fetcher);
    return fetcher;
  }

  Statistics statistics() {
    return worker.statistics();
  }

  /** Returns the memory that blocks occupy at present. */
  long heldBytes() {
    return chunks.heldBytes();
  }

  /** Closes, and logs the outcome, since an exception would end Spark's own shutdown halfway. */
  void stop() {
    try {
      close();
      LOG.info(
          "Twinwire sent {} and received {} bytes; the audit is clean",
          statistics().bytesSent(),
          statistics().bytesReceived());
    } catch (RuntimeException e) {
      LOG.error("Twinwire did not stop cleanly", e);
    }
  }

  /**
   * Closes without waiting for tasks or peers.
   *
   * @throws LeakException if the audit finds something left
   */
  @Override
  public synchronized void close() {
    closed = true;
    fetchers.forEach(Fetcher::close);
    peers.abortAll();
    if (gate != null) {
      gate.abortAll();
    }
    twinwire.close();
    if (heldBytes() != 0) {
      throw new LeakException(heldBytes() + " bytes of shuffle blocks were never freed");
    }
  }
}
