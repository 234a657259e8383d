package dev.twinwire;

import static dev.twinwire.Crowd.body;
import static dev.twinwire.Crowd.call;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A worker with a backlog of slow callbacks, in virtual time. */
class BusyWorkerTest {
  private static final Duration CALLBACK = Duration.ofMillis(200);
  private static final int CLIENTS = 4;
  private static final int BACKLOG = 32;

  private final Crowd crowd = new Crowd(Settings.builder());
  private final List<Endpoint> clients =
      IntStream.range(0, CLIENTS).mapToObj(_ -> crowd.client()).toList();
  private int served;

  @AfterEach
  void close() {
    crowd.close();
  }

  @Test
  void quietPeerWaitsForOneCallOfEachBusyPeerAndNotForAll() {
    Endpoint quiet = crowd.client();
    List<Integer> servedAtItsReply = new ArrayList<>();
    crowd.server.handle(
        1,
        call -> {
          slowly(() -> quiet.call(1, body(1), _ -> servedAtItsReply.add(served)));
          call.reply(body(0));
        });
    clients.forEach(client -> IntStream.range(0, BACKLOG).forEach(_ -> call(client, 1, 8)));
    crowd.run(Duration.ofMinutes(1));

    assertThat(served).isEqualTo(CLIENTS * BACKLOG + 1);
    assertThat(servedAtItsReply).singleElement().matches(count -> count <= 5 * CLIENTS);
  }

  @Test
  void newPeerIsAcceptedBeforeItsConnectTimesOut() {
    Worker late = crowd.worker(Settings.builder());
    Pair.Slot connect = new Pair.Slot();

    receiveBacklog(() -> late.connect(crowd.address, new byte[0], connect));

    assertThat(connect.result.status()).isEqualTo(Status.DONE);
  }

  @Test
  void peersCancelIsAnsweredWithinItsGrace() {
    Worker hasty = crowd.running.getLast();
    List<Endpoint> toHasty = new ArrayList<>();
    crowd.server.receive(2, body(0), hello -> toHasty.add(hello.endpoint()));
    clients.getLast().send(2, body(0), Completion.IGNORE);
    crowd.settle();
    toHasty.getFirst().send(3, body(1 << 20), Completion.IGNORE);
    try (Buffer buffer = hasty.allocate(1 << 20)) {
      receiveBacklog(() -> hasty.cancel(hasty.receive(3, buffer.segment(), Completion.IGNORE)));
    }

    assertThat(clients.getLast().state()).isEqualTo(Endpoint.State.OPEN);
  }

  /** Makes all the callbacks due at once. */
  private void receiveBacklog(Runnable meanwhile) {
    clients.forEach(client ->
        IntStream.range(0, BACKLOG).forEach(_ -> client.send(1, body(8), Completion.IGNORE)));
    crowd.settle();
    IntStream.range(0, CLIENTS * BACKLOG)
        .forEach(_ -> crowd.server.receive(1, body(8), _ -> slowly(meanwhile)));
    crowd.run(Duration.ofMinutes(1));
    assertThat(served).isEqualTo(CLIENTS * BACKLOG);
  }

  private void slowly(Runnable duringTheSecond) {
    if (++served == 2) {
      duringTheSecond.run();
    }
    crowd.work(CALLBACK);
  }
}
