package dev.twinwire.spark;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.twinwire.SharedCall;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedIncoming;
import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import dev.twinwire.spark.Credentials.Role;
import java.lang.foreign.MemorySegment;
import java.security.MessageDigest;
import java.time.Duration;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides which connections get blocks: the server's half of {@link Credentials}. */
final class Gate {
  private static final Logger LOG = LoggerFactory.getLogger(Gate.class);

  private sealed interface Stage {}

  private enum Settled implements Stage {
    UNKNOWN,
    ADMITTED,
    REFUSED
  }

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  private record Challenged(byte[] clientNonce, byte[] serverNonce) implements Stage {}

  private final Credentials credentials;
  private final String executorId;
  private final ScheduledExecutorService timer;
  private final Duration timeToProve;
  private final Map<SharedEndpoint, Stage> stages = new ConcurrentHashMap<>();

  Gate(Twinwire twinwire, SharedWorker worker, Credentials credentials, String executorId) {
    this.credentials = credentials;
    this.executorId = executorId;
    timer = twinwire.newScheduledExecutor(1);
    timeToProve = twinwire.settings().connectTimeout();
    if (credentials.hasSecret()) {
      worker.handleLent(Protocol.CHALLENGE, this::challenge);
      worker.handleLent(Protocol.PROVE, this::verify);
    }
  }

  void onConnect(SharedIncoming incoming) {
    if (!Arrays.equals(incoming.token(), credentials.token(executorId))) {
      incoming.reject("this is another executor, application or version of " + Protocol.NAME);
      return;
    }
    SharedEndpoint peer = incoming.accept();
    stages.put(peer, credentials.hasSecret() ? Settled.UNKNOWN : Settled.ADMITTED);
    peer.onFailure((_, _, _) -> stages.remove(peer));
    if (credentials.hasSecret()) {
      var _ = timer.schedule(() -> dropUnlessAdmitted(peer), timeToProve.toNanos(), NANOSECONDS);
    }
  }

  boolean admits(SharedEndpoint peer) {
    return stages.get(peer) == Settled.ADMITTED;
  }

  private void challenge(SharedCall call) {
    if (call.body().byteSize() != Credentials.NONCE_BYTES) {
      call.fail("a nonce has " + Credentials.NONCE_BYTES + " bytes");
      return;
    }
    Challenged challenged = new Challenged(call.body().toArray(JAVA_BYTE), credentials.newNonce());
    if (stages.replace(call.endpoint(), Settled.UNKNOWN, challenged)) {
      call.reply(MemorySegment.ofArray(challenged.serverNonce()));
    } else {
      call.fail("a connection gets one challenge");
    }
  }

  private void verify(SharedCall call) {
    SharedEndpoint peer = call.endpoint();
    if (!(stages.get(peer) instanceof Challenged challenged)) {
      call.fail("no challenge is open");
    } else if (MessageDigest.isEqual(
        proof(Role.CLIENT, challenged), call.body().toArray(JAVA_BYTE))) {
      stages.replace(peer, Settled.ADMITTED);
      call.reply(MemorySegment.ofArray(proof(Role.SERVER, challenged)));
    } else {
      stages.replace(peer, Settled.REFUSED);
      LOG.warn("Refused {}, which does not know the application's secret", peer.remoteAddress());
      call.fail("the secrets differ; see spark.authenticate.secret");
    }
  }

  private byte[] proof(Role role, Challenged challenged) {
    return credentials.proof(role, executorId, challenged.clientNonce(), challenged.serverNonce());
  }

  /** Strangers must not keep the worker's places for endpoints. */
  private void dropUnlessAdmitted(SharedEndpoint peer) {
    if (!admits(peer)) {
      stages.remove(peer);
      peer.abort();
    }
  }

  /** Ends every connection, and with them the replies that are under way. */
  void abortAll() {
    for (SharedEndpoint peer : stages.keySet()) {
      var _ = peer.abortAsync();
    }
  }
}
