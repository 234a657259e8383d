package dev.twinwire.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.Buffer;
import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Listener;
import dev.twinwire.Result;
import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import dev.twinwire.sim.Simulation;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The guide's bare worker, with both ends on it so that one thread drives them. */
class GuideExamplesTest {
  private final Simulation simulation = Simulation.create(1);
  private final Twinwire twinwire =
      Twinwire.open(simulation.addNode().backend(), Settings.defaults());
  private final List<String> log = new ArrayList<>();
  private Worker worker;
  private Endpoint endpoint;

  @BeforeEach
  void connect() {
    byte[] secret = {1, 2, 3};
    // doc:begin guide-connect
    Worker worker = twinwire.newWorker();
    Listener listener =
        worker.listen(
            0, // any free port
            incoming -> {
              if (Arrays.equals(incoming.token(), secret)) {
                incoming.accept().onFailure((peer, status, detail) -> peer.close());
              } else {
                incoming.reject("wrong token");
              }
            });

    // It takes operations at once; waiting for the connection is optional.
    Endpoint endpoint = worker.connect(listener.address(), secret, Completion.IGNORE);
    worker.await(endpoint.connectRequest()).orThrow();
    // doc:end
    this.worker = worker;
    this.endpoint = endpoint;
  }

  @AfterEach
  void close() {
    try (simulation) {
      twinwire.close();
    }
  }

  @Test
  void aMaskedReceiveTakesAMessage() {
    // doc:begin guide-send
    try (Buffer out = worker.allocate(1 << 20);
        Buffer in = worker.allocate(1 << 20)) {
      // Any tag whose high half is 7, from any peer.
      long receive =
          worker.receive(7L << 32, -1L << 32, in.segment(), 0, 1 << 20, Completion.IGNORE);
      endpoint.send(7L << 32 | 42, out.segment(), sent -> log.add("send " + sent.status()));

      Result result = worker.await(receive).orThrow();
      log.add("block " + (int) result.tag() + ", " + result.length() + " bytes");
    }
    // doc:end
    worker.await(endpoint.flush(Completion.IGNORE));
    assertThat(log).containsExactlyInAnyOrder("send done", "block 42, 1048576 bytes");
  }
}
