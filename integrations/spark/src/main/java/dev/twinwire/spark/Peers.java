package dev.twinwire.spark;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedWorker;
import dev.twinwire.spark.Credentials.Role;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.spark.ExecutorDeadException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The connections on which this process fetches: one to each executor, shared by all tasks. */
final class Peers {
  private static final Logger LOG = LoggerFactory.getLogger(Peers.class);

  private final SharedWorker worker;
  private final Credentials credentials;
  private final Directory directory;
  private final Duration callTimeout;
  private final Map<String, CompletableFuture<SharedEndpoint>> connections =
      new ConcurrentHashMap<>();

  Peers(SharedWorker worker, Credentials credentials, Directory directory, Duration callTimeout) {
    this.worker = worker;
    this.credentials = credentials;
    this.directory = directory;
    this.callTimeout = callTimeout;
  }

  /**
   * Returns the connection to an executor, whose calls have a deadline. Of several threads that
   * find none, the first connects, and the others share its outcome.
   */
  SharedEndpoint connection(String executorId) throws ExecutionException, InterruptedException {
    CompletableFuture<SharedEndpoint> mine = new CompletableFuture<>();
    CompletableFuture<SharedEndpoint> earlier = connections.putIfAbsent(executorId, mine);
    if (earlier != null) {
      return earlier.get();
    }
    try {
      SharedEndpoint peer = connect(executorId);
      peer.onFailure((_, _, _) -> connections.remove(executorId, mine));
      mine.complete(peer);
    } catch (Throwable e) {
      connections.remove(executorId, mine);
      mine.completeExceptionally(e);
    }
    return mine.get();
  }

  /** Returns where an executor listens, as long as the driver has it. */
  InetSocketAddress addressOf(String executorId) throws ExecutorDeadException {
    InetSocketAddress address = directory.addressOf(executorId);
    if (address == null) {
      throw new ExecutorDeadException("executor " + executorId + ", which has the block, is gone");
    }
    return address;
  }

  private SharedEndpoint connect(String executorId)
      throws ExecutorDeadException, InterruptedException {
    InetSocketAddress address = addressOf(executorId);
    SharedEndpoint peer =
        worker.connect(address, credentials.token(executorId)).withTimeout(callTimeout);
    try {
      if (credentials.hasSecret()) {
        authenticate(peer, executorId);
      }
    } catch (InterruptedException | RuntimeException e) {
      peer.abort();
      throw e;
    }
    LOG.info("Connected to executor {} at {} over {}", executorId, address, peer.path());
    return peer;
  }

  private void authenticate(SharedEndpoint peer, String executorId) throws InterruptedException {
    byte[] ours = credentials.newNonce();
    byte[] theirs = exchange(peer, Protocol.CHALLENGE, ours);
    byte[] proof =
        exchange(peer, Protocol.PROVE, credentials.proof(Role.CLIENT, executorId, ours, theirs));
    if (!MessageDigest.isEqual(credentials.proof(Role.SERVER, executorId, ours, theirs), proof)) {
      throw new SecurityException(peer.remoteAddress() + " does not know the application's secret");
    }
  }

  private static byte[] exchange(SharedEndpoint peer, int call, byte[] body)
      throws InterruptedException {
    return peer.call(call, MemorySegment.ofArray(body)).toArray(JAVA_BYTE);
  }

  /** Ends every connection, and with them the calls that are under way. */
  void abortAll() {
    for (CompletableFuture<SharedEndpoint> connection : connections.values()) {
      if (connection.state() == Future.State.SUCCESS) {
        var _ = connection.resultNow().abortAsync();
      }
    }
  }
}
