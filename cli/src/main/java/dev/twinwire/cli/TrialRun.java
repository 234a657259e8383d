package dev.twinwire.cli;

import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Inbox;
import dev.twinwire.Incoming;
import dev.twinwire.LimitException;
import dev.twinwire.RequestFailedException;
import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Finding;
import dev.twinwire.spi.TransportException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** Does what an application does first: starts a worker with default settings, and uses it. */
final class TrialRun {
  private static final String SUBJECT = "worker";
  private static final long TIMEOUT_NANOS = 10_000_000_000L;

  private TrialRun() {}

  /**
   * Returns whether a message passes from the worker to itself.
   *
   * @throws LimitException if no worker fits
   * @throws TransportException if there is no device
   */
  static Finding on(Backend backend, @Nullable InetAddress address) {
    try (Twinwire twinwire = Twinwire.open(backend, Settings.builder().address(address).build())) {
      Worker worker = twinwire.newWorker();
      try {
        sendToSelf(worker);
        return new Finding(SUBJECT, "it starts, and a message to itself arrives", null);
      } catch (RequestFailedException | LimitException | TransportException e) {
        return new Finding(
            SUBJECT,
            "it starts, but a message to itself fails: " + e.getMessage(),
            "raise 'ulimit -l' if it is low; otherwise 'twinwire conformance' shows what the device does wrong");
      }
    }
  }

  private static void sendToSelf(Worker worker) {
    Endpoint endpoint = worker.connect(worker.listen(0, Incoming::accept).address());
    worker.await(endpoint.connectRequest()).orThrow();
    MemorySegment word = MemorySegment.ofArray(new long[1]);
    long receive = worker.receive(1, Inbox.EXACT, word, 0, Long.BYTES, Completion.IGNORE);
    worker.setTimeout(receive, TIMEOUT_NANOS);
    endpoint.send(1, MemorySegment.ofArray(new long[] {1}), Completion.IGNORE);
    worker.await(receive).orThrow();
  }
}
