package dev.twinwire.memory.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.twinwire.memory.MemoryException;
import dev.twinwire.memory.MemoryException.Reason;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The frames of version 1. A change that breaks one of these needs a new {@link Protocol#VERSION}.
 */
class FramesTest {
  static Stream<Arguments> requests() {
    return Stream.of(
        arguments(
            new Request.Open(Request.Mode.RESUME, "sé", 1, 2, -1),
            "0101 03 0373c3a9 0100000000000000 0200000000000000 ffffffffffffffff"),
        arguments(new Request.ListPage("s", "", 1024), "0102 0173 00 00040000"),
        arguments(new Request.LookUp("ab"), "0103 026162"),
        arguments(new Request.Key(0x0102), "0104 0201000000000000"),
        arguments(new Request.Free(List.of("a", "b")), "0105 02000000 0161 0162"),
        arguments(
            new Request.Allocate(List.of(new Request.Wanted("a", 1L << 32))),
            "0106 01000000 0161 0000000001000000"),
        arguments(new Request.Stage(9), "0107 0900000000000000"),
        arguments(
            new Request.Commit(7, 30, 0xCAFEF00D, "r"),
            "0108 0700000000000000 1e00000000000000 0df0feca 0172"),
        arguments(new Request.Abort(), "0109"),
        arguments(new Request.Destroy(), "010a"),
        arguments(new Request.Describe(), "010b"));
  }

  static Stream<Arguments> replies() {
    Location place = new Location(2, 3);
    return Stream.of(
        arguments(new Reply.Failed(Reason.FULL, "no"), "0100 01 02000000 6e6f"),
        arguments(new Reply.Done(), "0101"),
        arguments(new Reply.Described(1L << 32), "0106 0000000001000000"),
        arguments(
            new Reply.Opened(-2, 1, 5, "r", 4),
            "0102 feffffffffffffff 0100000000000000 0500000000000000 0172 0400000000000000"),
        arguments(
            new Reply.Page(List.of(new Entry("a", 1, place)), false),
            "0103 01000000 0161 0100000000000000 0200000000000000 0300000000000000 00"),
        arguments(new Reply.Page(List.of(), true), "0103 00000000 01"),
        arguments(new Reply.Granted(bytes("beef")), "0104 02000000 beef"),
        arguments(
            new Reply.Placed(List.of(place)), "0105 01000000 0200000000000000 0300000000000000"));
  }

  @ParameterizedTest
  @MethodSource("requests")
  void aRequestHasItsGoldenFrameAndNoOtherLength(Request request, String frame) {
    assertThat(hex(request.encode())).isEqualTo(hex(bytes(frame)));
    assertThat(Request.decode(bytes(frame))).isEqualTo(request);
    refusesEveryOtherLength(frame, Request::decode);
  }

  @ParameterizedTest
  @MethodSource("replies")
  void aReplyHasItsGoldenFrameAndNoOtherLength(Reply reply, String frame) {
    assertThat(hex(reply.encode())).isEqualTo(hex(bytes(frame)));
    assertThat(hex(Reply.decode(bytes(frame)).encode())).isEqualTo(hex(bytes(frame)));
    refusesEveryOtherLength(frame, Reply::decode);
  }

  @Test
  void codesKeepTheirOrder() {
    assertThat(Reply.REASONS)
        .hasToString(
            "[PROTOCOL, FULL, DUPLICATE_TAG, UNKNOWN_TAG, SIZE_MISMATCH, SPACE_EXISTS, NO_SUCH_SPACE, SERVER_RESTARTED, IN_USE, FENCED]");
    assertThat(List.of(Request.Mode.values())).hasToString("[CREATE, TAKE_OVER, IF_IDLE, RESUME]");
  }

  @Test
  void aChangeHasItsGoldenHeader() {
    String header = "0161 0800000000000000 0600000000000000 0200000000000000";
    assertThat(hex(new Change("a", 8, 6, bytes("beef")).header())).isEqualTo(hex(bytes(header)));

    List<String> seen = new ArrayList<>();
    Change.forEach(
        bytes((header + "beef").repeat(2)), c -> seen.add(c.tag() + c.offset() + hex(c.data())));
    assertThat(seen).containsExactly("a6beef", "a6beef");
  }

  @Test
  void theChecksumIsCrc32cOfThePartsTogether() {
    assertThat(Change.checksum(List.of(bytes("31323334"), bytes("3536373839"))))
        .isEqualTo(0xE3069283);
  }

  @Test
  void anotherVersionIsNamed() {
    assertThatThrownBy(() -> Request.decode(bytes("0209")))
        .hasMessageContaining("got version 2, but this build speaks 1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "01ff",
        "0103 00",
        "0103 01ff",
        "0107 ffffffffffffffff",
        "0105 ffffff7f",
        "0105 ffffffff"
      })
  void unknownKindsBadNamesAndWildNumbersAreRefused(String frame) {
    assertRefused(bytes(frame), Request::decode);
  }

  @Test
  void aChangeThatLeavesItsBlockIsRefused() {
    assertRefused(
        bytes("0161 0800000000000000 ffffffffffffff7f 0100000000000000 00"),
        log -> Change.forEach(log, _ -> {}));
  }

  private static void refusesEveryOtherLength(String frame, Consumer<MemorySegment> decoder) {
    MemorySegment whole = bytes(frame);
    for (long length = 0; length < whole.byteSize(); length++) {
      assertRefused(whole.asSlice(0, length), decoder);
    }
    assertRefused(bytes(frame + "00"), decoder);
  }

  private static void assertRefused(MemorySegment frame, Consumer<MemorySegment> decoder) {
    assertThatThrownBy(() -> decoder.accept(frame))
        .isInstanceOfSatisfying(
            MemoryException.class, e -> assertThat(e.reason()).isEqualTo(Reason.PROTOCOL));
  }

  private static MemorySegment bytes(String hex) {
    return MemorySegment.ofArray(HexFormat.of().parseHex(hex.replace(" ", "")));
  }

  private static String hex(MemorySegment bytes) {
    return HexFormat.of().formatHex(bytes.toArray(ValueLayout.JAVA_BYTE));
  }
}
