package dev.twinwire.memory;

import static dev.twinwire.memory.Rig.allocate;
import static dev.twinwire.memory.Rig.commit;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Result;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import dev.twinwire.memory.MemoryException.Reason;
import dev.twinwire.memory.wire.Change;
import dev.twinwire.memory.wire.Protocol;
import dev.twinwire.memory.wire.Reply;
import dev.twinwire.memory.wire.Request;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A client that breaks the protocol, beside a space that must not notice. */
class BadClientTest {
  private static final Map<String, String> NEIGHBOUR = Map.of("secret", "s".repeat(500));
  private static final int DESTROY = 10;

  private final Rig rig = new Rig();
  private Worker worker;
  private Endpoint endpoint;

  @BeforeEach
  void storeTheNeighbourAndConnect() {
    try (Space space = rig.client().create("neighbour")) {
      commit(space, tx -> NEIGHBOUR.forEach((tag, text) -> allocate(tx, tag, text)));
    }
    worker = rig.context.newWorker();
    endpoint = worker.connect(rig.server.address());
  }

  @AfterEach
  void theNeighbourIsUnharmed() {
    worker.close();
    assertThat(rig.recovered("neighbour")).isEqualTo(NEIGHBOUR);
    rig.close();
  }

  @Test
  void everyRequestButAListingNeedsASpace() {
    for (Request request :
        List.of(
            new Request.Key(1),
            new Request.LookUp("secret"),
            new Request.Free(List.of("secret")),
            new Request.Stage(1),
            new Request.Commit(1, 0, 0, ""),
            new Request.Abort(),
            new Request.Destroy())) {
      assertRefused(Reason.PROTOCOL, request);
    }
  }

  @Test
  void theServerChecksWhatTheClientShouldHave() {
    Reply.Opened opened = open();
    send(wanted("a", 4));
    send(new Request.Commit(0, 0, 0, ""));
    long used = rig.server.statistics().usedBytes();

    assertRefused(
        Reason.DUPLICATE_TAG,
        new Request.Allocate(
            List.of(new Request.Wanted("b", 1 << 20), new Request.Wanted("a", 1))));
    assertRefused(Reason.FULL, wanted("b", Long.MAX_VALUE));
    assertRefused(Reason.FULL, new Request.Stage(Long.MAX_VALUE));
    assertRefused(Reason.UNKNOWN_TAG, new Request.Free(List.of("a", "secret")));
    assertRefused(Reason.UNKNOWN_TAG, new Request.Commit(1, 0, 0, "secret"));
    assertRefused(Reason.PROTOCOL, new Request.Commit(0, 0, 0, ""));
    assertRefused(Reason.PROTOCOL, new Request.Commit(1, Long.MAX_VALUE, 0, ""));
    assertRefused(Reason.PROTOCOL, new Request.Key(99));
    assertRefused(Reason.PROTOCOL, new Request.ListPage("bad", "", 0));
    assertRefused(Reason.PROTOCOL, new Request.Open(Request.Mode.TAKE_OVER, "neighbour", 0, 0, 1));
    Change good = new Change("a", 4, 0, Rig.bytes("good"));
    assertRefused(
        Reason.SIZE_MISMATCH, log(opened, good, new Change("a", 5000, 4000, Rig.bytes("far"))));
    assertRefused(
        Reason.UNKNOWN_TAG, log(opened, good, new Change("secret", 500, 0, Rig.bytes("x"))));
    assertRefused(Reason.PROTOCOL, log(opened, good, new Change("a", 4, 2, Rig.bytes("over"))));
    Request.Commit stale = log(opened, good);
    assertRefused(Reason.PROTOCOL, new Request.Commit(1, stale.logBytes(), ~stale.checksum(), ""));

    assertThat(rig.server.statistics().usedBytes()).isEqualTo(used);
    assertThat(rig.recovered("bad")).isEqualTo(Map.of("a", "\0\0\0\0"));
  }

  @Test
  void everyDamagedFrameIsAnsweredAndNoKeyShowsAnotherSpace() {
    open();
    send(wanted("a", 100));
    send(new Request.Commit(0, 0, 0, ""));
    Random random = new Random(1);
    List<Request> samples =
        List.of(
            wanted("a", 100),
            wanted("b", 5000),
            new Request.Free(List.of("c")),
            new Request.Stage(64),
            new Request.Commit(1, 0, 0, ""),
            new Request.ListPage("bad", "", 5),
            new Request.Key(2),
            new Request.LookUp("a"));
    int keys = 0;
    for (int i = 0; i < 1500; i++) {
      byte[] frame =
          samples.get(random.nextInt(samples.size())).encode().toArray(ValueLayout.JAVA_BYTE);
      frame[random.nextInt(frame.length)] ^= (byte) (1 << random.nextInt(12));
      if (frame[1] != DESTROY
          && send(MemorySegment.ofArray(frame)) instanceof Reply.Granted granted) {
        assertThat(readAll(region(granted))).containsOnly(0);
        keys++;
      }
    }
    assertThat(keys).isPositive();
    assertThat(rig.server.statistics().refusals()).isBetween(500L, 1400L);
  }

  @Test
  void theClientOfAnotherServiceIsTurnedAway() {
    Endpoint stray = worker.connect(rig.server.address(), new byte[] {1}, Completion.IGNORE);
    Result result = worker.await(stray.connectRequest());
    assertThat(result.status()).isEqualTo(Status.REFUSED);
    assertThat(result.detail()).contains("serves remote memory");
  }

  @Test
  void aKeyWorksOnNoOtherConnection() {
    RemoteRegion window = region(send(new Request.Key(open().window())));
    Endpoint other = worker.connect(rig.server.address());
    assertThat(
            worker.await(other.write(Rig.bytes("x"), 0, 1, window, 0, Completion.IGNORE)).isDone())
        .isFalse();
    assertThat(readAll(window)).containsOnly(0);
  }

  @Test
  void aFreedExtentsKeyIsRevokedBeforeTheReply() {
    open();
    Reply.Placed placed = (Reply.Placed) send(wanted("a", 1 << 20));
    RemoteRegion extent = region(send(new Request.Key(placed.locations().getFirst().extent())));
    send(new Request.Abort());
    assertThat(rig.server.statistics().keys()).isZero();
    assertThat(
            worker
                .await(endpoint.write(Rig.bytes("x"), 0, 1, extent, 0, Completion.IGNORE))
                .isDone())
        .isFalse();
  }

  @Test
  void aLateRequestFromAnOlderConnectionFencesNobody() {
    worker.await(endpoint.flush(Completion.IGNORE)).orThrow();
    try (Space space = rig.client().recover("neighbour")) {
      assertRefused(Reason.FENCED, new Request.Open(Request.Mode.TAKE_OVER, "neighbour", 0, 0, 1));
      commit(space, _ -> {});
    }
  }

  private Reply.Opened open() {
    return (Reply.Opened) send(new Request.Open(Request.Mode.CREATE, "bad", 0, 0, 1));
  }

  private Request.Commit log(Reply.Opened opened, Change... changes) {
    RemoteRegion window = region(send(new Request.Key(opened.window())));
    List<MemorySegment> parts =
        Stream.of(changes).flatMap(change -> Stream.of(change.header(), change.data())).toList();
    long at = 0;
    for (MemorySegment part : parts) {
      worker
          .await(endpoint.write(part, 0, part.byteSize(), window, at, Completion.IGNORE))
          .orThrow();
      at += part.byteSize();
    }
    return new Request.Commit(1, at, Change.checksum(parts), "");
  }

  private byte[] readAll(RemoteRegion region) {
    byte[] bytes = new byte[(int) region.length()];
    worker
        .await(
            endpoint.read(
                MemorySegment.ofArray(bytes), 0, bytes.length, region, 0, Completion.IGNORE))
        .orThrow();
    return bytes;
  }

  private void assertRefused(Reason reason, Request request) {
    assertThat(send(request))
        .as("%s", request)
        .isInstanceOfSatisfying(
            Reply.Failed.class, failed -> assertThat(failed.reason()).isEqualTo(reason));
  }

  private Reply send(Request request) {
    return send(request.encode());
  }

  private Reply send(MemorySegment frame) {
    return Reply.decode(
        worker.await(endpoint.call(Protocol.HANDLER, frame, Completion.IGNORE)).orThrow().body());
  }

  private static Request wanted(String tag, long size) {
    return new Request.Allocate(List.of(new Request.Wanted(tag, size)));
  }

  private static RemoteRegion region(Reply granted) {
    return RemoteRegion.of(((Reply.Granted) granted).descriptor().toArray(ValueLayout.JAVA_BYTE));
  }
}
