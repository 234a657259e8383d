package dev.twinwire.tcp;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinwire.Completion;
import dev.twinwire.Effect;
import dev.twinwire.Endpoint;
import dev.twinwire.Exposure;
import dev.twinwire.Inbox;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Result;
import dev.twinwire.Right;
import dev.twinwire.Settings;
import dev.twinwire.Status;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The library over TCP, with the byte stream stopped in the middle of a payload. The relay is the
 * TCP backend's own, through a symbolic link.
 */
class HeldStreamTest {
  /** What becomes of the stream after the stop. */
  enum Sequel {
    RESUMED,
    SPLIT,
    CUT
  }

  private static final byte PAYLOAD = 0x5a;
  private static final byte UNTOUCHED = 0;
  private static final byte SECRET = 0x77;
  private static final int EAGER_BYTES = 6000;
  private static final int REGION_BYTES = 1 << 20;

  /** Small packets give an eager message many fragments. */
  private final Twinwire twinwire =
      Twinwire.open(Settings.builder().backend("tcp").packetBytes(1024).build());

  private final Worker server = twinwire.newWorker();
  private final Worker client = twinwire.newWorker();
  private final List<Endpoint> accepted = new ArrayList<>();
  private final Relay relay =
      new Relay(server.listen(0, incoming -> accepted.add(incoming.accept())).address());
  private final Endpoint toServer = client.connect(relay.address());

  @BeforeEach
  void connect() {
    assertNextMessageArrives();
  }

  @AfterEach
  void nothingIsLeft() {
    relay.close();
    until(() ->
        toServer.state() == Endpoint.State.CLOSED
            && accepted.getFirst().state() == Endpoint.State.CLOSED);
    twinwire.close();
  }

  @ParameterizedTest
  @EnumSource
  void claimDiscardedInMidPayloadLeavesTheStreamInStep(Sequel sequel) {
    stopAfter(relay.toServer(), EAGER_BYTES / 2);
    End send = new End();
    toServer.send(1, filled(EAGER_BYTES, PAYLOAD), send);
    until(() -> relay.toServer().isHolding() && server.peek(1, Inbox.EXACT) != null);
    assertStoppedInPayload(relay.toServer());

    End discard = new End();
    server.tryClaim(1, Inbox.EXACT).discard(discard);
    until(discard::hasCome);
    assertThat(discard.result.status()).isEqualTo(Status.DONE);
    assertThat(discard.result.length()).isEqualTo(EAGER_BYTES);
    go(relay.toServer(), sequel);

    until(send::hasCome);
    if (sequel != Sequel.CUT) {
      assertThat(send.result.status()).isEqualTo(Status.DONE);
      assertNextMessageArrives();
    }
    assertThat(server.peek(0, Inbox.ANY_TAG)).isNull();
  }

  @ParameterizedTest
  @EnumSource
  void regionRevokedInMidWriteIsNotWrittenAgain(Sequel sequel) {
    MemorySegment region = filled(REGION_BYTES, UNTOUCHED);
    Exposure exposure = server.expose(region, Set.of(Right.WRITE));
    stopAfter(relay.toServer(), REGION_BYTES / 2);
    End write = new End();
    toServer.write(
        filled(REGION_BYTES, PAYLOAD),
        0,
        REGION_BYTES,
        RemoteRegion.of(exposure.descriptor()),
        0,
        write);
    until(() -> relay.toServer().isHolding() && region.get(JAVA_BYTE, REGION_BYTES / 4) == PAYLOAD);
    assertStoppedInPayload(relay.toServer());
    assertThat(region.get(JAVA_BYTE, REGION_BYTES - 1)).isEqualTo(UNTOUCHED);

    revoke(exposure);
    region.fill(SECRET);
    go(relay.toServer(), sequel);

    until(write::hasCome);
    assertThat(write.result.isDone()).isFalse();
    assertThat(write.result.effect()).isEqualTo(Effect.UNKNOWN);
    assertThat(region.mismatch(filled(REGION_BYTES, SECRET)))
        .as("first byte written")
        .isEqualTo(-1);
  }

  @ParameterizedTest
  @EnumSource
  void regionRevokedInMidReadGivesAwayNothingNewer(Sequel sequel) {
    // More than the sockets can buffer, so that the server still has bytes to take from the region.
    int bytes = 32 * REGION_BYTES;
    MemorySegment region = filled(bytes, PAYLOAD);
    Exposure exposure = server.expose(region, Set.of(Right.READ));
    MemorySegment copy = filled(bytes, UNTOUCHED);
    stopAfter(relay.toClient(), REGION_BYTES / 2);
    End read = new End();
    toServer.read(copy, 0, bytes, RemoteRegion.of(exposure.descriptor()), 0, read);
    until(relay.toClient()::isHolding);
    assertStoppedInPayload(relay.toClient());
    assertThat(read.hasCome()).isFalse();

    revoke(exposure);
    region.fill(SECRET);
    go(relay.toClient(), sequel);

    until(read::hasCome);
    assertThat(read.result.isDone()).isFalse();
    String passed = new String(relay.toClient().takeRecord(), StandardCharsets.ISO_8859_1);
    assertThat(passed.indexOf(Character.toString(SECRET).repeat(16)))
        .as("where newer bytes passed")
        .isEqualTo(-1);
  }

  private static void stopAfter(Relay.Stream stream, int bytes) {
    stream.startRecording();
    stream.holdAfter(bytes);
  }

  /** No header holds such a run, and the stream is shorter than the payload. */
  private static void assertStoppedInPayload(Relay.Stream stream) {
    assertThat(stream.isHolding()).isTrue();
    assertThat(stream.takeRecord()).endsWith(filled(32, PAYLOAD).toArray(JAVA_BYTE));
  }

  private void go(Relay.Stream stream, Sequel sequel) {
    switch (sequel) {
      case RESUMED -> stream.release();
      case SPLIT -> {
        stream.split(1, 700);
        stream.release();
      }
      case CUT -> relay.cut();
    }
  }

  private void revoke(Exposure exposure) {
    End revoke = new End();
    exposure.revoke(revoke);
    until(revoke::hasCome);
    assertThat(revoke.result.status()).isEqualTo(Status.DONE);
  }

  private void assertNextMessageArrives() {
    MemorySegment inbox = filled(100, UNTOUCHED);
    End receive = new End();
    server.receive(2, inbox, receive);
    toServer.send(2, filled(100, SECRET), Completion.IGNORE);
    until(receive::hasCome);
    assertThat(receive.result.status()).isEqualTo(Status.DONE);
    assertThat(inbox.toArray(JAVA_BYTE)).containsOnly(SECRET);
  }

  private void until(BooleanSupplier condition) {
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(1))
        .atMost(Duration.ofSeconds(30))
        .until(() -> {
          for (int step = 0; step < 200 && !condition.getAsBoolean(); step++) {
            client.progress();
            relay.step();
            server.progress();
          }
          return condition.getAsBoolean();
        });
  }

  private static MemorySegment filled(int bytes, byte value) {
    return Arena.ofAuto().allocate(bytes).fill(value);
  }

  /** Keeps the end of one request. */
  private static final class End implements Completion {
    Result result;

    @Override
    public void onComplete(Result ended) {
      result = ended.copy();
    }

    boolean hasCome() {
      return result != null;
    }
  }
}
