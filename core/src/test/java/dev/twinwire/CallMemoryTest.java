package dev.twinwire;

import static dev.twinwire.Crowd.body;
import static dev.twinwire.Crowd.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The room for bodies is shared by all peers, so none may keep it all, and none may starve. */
class CallMemoryTest {
  private static final int MOST = 160_000;
  private static final int HOLD = 0;
  private static final int ECHO = 1;

  private final Crowd crowd = new Crowd(Settings.builder().maxCallBytes(MOST));
  private final List<Call> open = new ArrayList<>();

  @BeforeEach
  void handle() {
    crowd.server.handle(HOLD, open::add);
    crowd.server.handle(ECHO, call -> call.reply(call.body()));
  }

  @AfterEach
  void close() {
    crowd.close();
  }

  @Test
  void callersThatFreezeInMidCallLoseTheirConnectionsOnceOthersWait() {
    Endpoint other = crowd.client();
    for (int i = 0; i < 2; i++) {
      call(crowd.client(), HOLD, MOST);
      crowd.running.removeLast();
    }
    crowd.run(Duration.ofSeconds(30));
    assertThat(crowd.server.statistics().endpoints()).as("they hold nobody up yet").isEqualTo(3);

    Pair.Slot waiting = call(other, ECHO, MOST);
    crowd.run(Duration.ofSeconds(21));

    assertThat(waiting.result.status()).isEqualTo(Status.DONE);
    assertThat(crowd.server.statistics().endpoints()).isLessThan(3);
  }

  @Test
  void slowHandlersCostTheirCallersNothingAndBodiesStayBounded() {
    List<Endpoint> clients = IntStream.range(0, 6).mapToObj(_ -> crowd.client()).toList();
    clients.forEach(client -> IntStream.range(0, 8).forEach(_ -> call(client, HOLD, MOST / 4)));
    crowd.run(Duration.ofSeconds(30));

    assertThat(open.stream().mapToLong(call -> call.body().byteSize()).sum())
        .isEqualTo(MOST * 9 / 4);
    assertThat(clients).allMatch(client -> client.state() == Endpoint.State.OPEN);
  }

  @Test
  void largestCallFinishesBesideItsOwnLongPolls() {
    Endpoint client = crowd.client();
    call(client, HOLD, 8);
    call(client, HOLD, MOST / 8);
    Pair.Slot largest = call(client, ECHO, MOST);
    crowd.settle();

    assertThat(largest.result.length()).isEqualTo(MOST);
  }

  @Test
  void shorterCallsPassALargeOneThatWaitsAndNeverDelayIt() {
    Endpoint patient = crowd.client();
    Endpoint passer = crowd.client();
    call(crowd.client(), HOLD, MOST);
    call(crowd.client(), HOLD, MOST / 2);
    crowd.settle();
    Pair.Slot large = call(patient, ECHO, MOST);
    crowd.settle();
    IntStream.range(0, 4).forEach(_ -> call(passer, HOLD, MOST / 8));
    Pair.Slot small = call(patient, ECHO, 8);
    crowd.settle();
    assertThat(small.result.status()).isEqualTo(Status.DONE);
    assertThat(open).as("two long polls, and two that passed").hasSize(4);
    assertThat(large.result).isNull();

    open.get(1).reply(body(0));
    crowd.settle();

    assertThat(large.result.status()).isEqualTo(Status.DONE);
  }

  @Test
  void roomThatACancelledLentCallGivesBackIsTakenWithoutWaitingForAKeepalive() {
    crowd.server.handleLent(HOLD, open::add);
    Worker caller = crowd.worker(Settings.builder());
    Endpoint client = crowd.connect(caller);
    long first = client.call(HOLD, body(MOST), Completion.IGNORE);
    Pair.Slot second = call(client, ECHO, MOST);
    Duration moment = Duration.ofMillis(10);
    crowd.run(moment);
    caller.cancel(first);
    crowd.run(moment);
    assertThat(second.result).isNull();

    open.getFirst().fail("cancelled");
    // In pieces, since a crowd that finds nothing to do for one round sleeps to the end of its run.
    for (int i = 0; i < 10; i++) {
      crowd.run(moment.dividedBy(10));
    }

    assertThat(second.result).extracting(Result::status).isEqualTo(Status.DONE);
  }

  @Test
  void smallCallsReachHandlersInOrderThoughSomeTravelByRendezvous() {
    Endpoint client = crowd.client();
    // The first is beyond the byte credits that a new endpoint has.
    List<Long> lengths = List.of(9_000L, 1L, 9_500L, 0L, 2L);
    lengths.forEach(length -> call(client, HOLD, length.intValue()));
    crowd.settle();

    assertThat(open).extracting(call -> call.body().byteSize()).isEqualTo(lengths);
  }

  @Test
  void floodsOfSmallCallsAreBoundedAndAQuietPeerIsStillServed() {
    try (Crowd tight =
        new Crowd(Settings.builder().maxCallBytes(1600).sharedUnexpectedMessages(0))) {
      tight.server.handle(HOLD, open::add);
      tight.server.handle(ECHO, call -> call.reply(call.body()));
      for (int i = 0; i < 10; i++) {
        Endpoint client = tight.client();
        IntStream.range(0, 64).forEach(_ -> call(client, HOLD, 100));
      }
      Pair.Slot quiet = call(tight.client(), ECHO, 8);
      tight.settle();

      // The room is that of one peer's lent calls, which count 4 KiB each; kept ones count 2 KiB.
      int fit = 64 * (4096 + 100) / (2048 + 100);
      assertThat(open).as("two peers fill it, and the others get four each").hasSize(fit + 8 * 4);
      assertThat(quiet.result.status()).isEqualTo(Status.DONE);
    }
  }

  @Test
  void repliesWaitForRoomWithoutStoppingSmallOnesOrLosingThePeer() {
    Worker client =
        crowd.worker(Settings.builder().maxCallBytes(MOST).peerTimeout(Duration.ofMinutes(1)));
    Endpoint toServer = crowd.connect(client);
    for (int i = 0; i < 2; i++) {
      Worker frozen = crowd.worker(Settings.builder());
      frozen.handle(HOLD, open::add);
      call(client.connect(frozen.listen(0, Incoming::accept).address()), HOLD, 1);
      crowd.settle();
      crowd.running.remove(frozen);
      open.removeLast().reply(body(MOST));
    }
    call(crowd.client(), HOLD, MOST);
    Pair.Slot waiting = call(toServer, ECHO, MOST);
    crowd.settle();
    // With this the server is short of room, and would drop a client that stood still.
    Pair.Slot behind = call(crowd.client(), ECHO, MOST);
    Pair.Slot small = call(toServer, ECHO, 8);
    crowd.run(Duration.ofSeconds(30));
    assertThat(small.result.status()).isEqualTo(Status.DONE);
    assertThat(waiting.result).isNull();
    assertThat(client.describePending()).contains("waits for room for its reply");

    crowd.run(Duration.ofSeconds(40));

    assertThat(waiting.result.status()).isEqualTo(Status.DONE);
    assertThat(behind.result.status()).isEqualTo(Status.DONE);
  }

  @Test
  void lentCallThrowsOnceItIsGivenBack() {
    crowd.server.handleLent(HOLD, open::add);
    call(crowd.client(), HOLD, 8);
    crowd.settle();
    Call call = open.getFirst();
    call.reply(call.body());
    crowd.settle();

    assertThatThrownBy(call::body).hasMessageContaining("was lent until its answer");
    assertThatThrownBy(() -> call.fail("again")).hasMessageContaining("has been answered");
  }
}
