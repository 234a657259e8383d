package dev.twinwire.scenarios.named;

import static dev.twinwire.scenarios.named.Units.KIB;
import static dev.twinwire.scenarios.named.Units.LARGE;
import static dev.twinwire.scenarios.named.Units.SMALL;

import dev.twinwire.Inbox;
import dev.twinwire.Result;
import dev.twinwire.Status;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Link;
import dev.twinwire.scenarios.harness.Need;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Op;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Scenario;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Which receive gets which message, and what it holds afterwards. */
final class Matching {
  private static final int[] LENGTHS = {LARGE, 0, 20_000, SMALL, 40_000, 1, 5_000};

  private Matching() {}

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "tag-matching",
            "masks and sources select, and the oldest request or message wins",
            Matching::tags),
        Scenario.of(
            "send-order",
            "messages of one endpoint match in send order, whatever their sizes",
            Matching::order),
        Scenario.of(
            "truncation",
            "a short receive holds the beginning, reports the full length and keeps the connection",
            Matching::truncation),
        Scenario.of(
            "scatter-gather",
            "a message is gathered from and scattered into segments of any kind and length",
            Matching::scatterGather,
            Need.pinnedMib(4)));
  }

  private static void tags(Cluster cluster) {
    Node hub = cluster.node("hub");
    Link x = cluster.node("x").connect(hub);
    Link y = cluster.node("y").connect(hub);
    long high = 0xFFFF_0000_0000_0000L;

    List<MemorySegment> into = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      into.add(Payload.blank(SMALL));
    }
    Op fromY = y.b().receive(high | 7, into.get(0));
    Op masked = hub.receive(high, high, into.get(1));
    Op exact = hub.receive(high | 7, Inbox.EXACT, into.get(2));
    Op any = hub.receive(12_345, Inbox.ANY_TAG, into.get(3));
    verifyGoesTo(x, 7, any, into.get(3));
    verifyGoesTo(x, high | 7, masked, into.get(1));
    verifyGoesTo(x, high | 7, exact, into.get(2));
    verifyGoesTo(y, high | 7, fromY, into.get(0));

    for (long tag : new long[] {0x21, 0x12, 0x11}) {
      Link link = tag == 0x12 ? y : x;
      link.a().send(tag, Payload.of(tag, SMALL)).done();
      link.b().awaitMessage(tag);
    }
    Check.equal(0x12, hub.receive(0x10, 0xF0, into.get(0)).done().tag(), "the oldest 0x1_");
    Check.that(y.b().endpoint().peek(0, Inbox.ANY_TAG) == null, "y has sent nothing else");
    Check.equal(0x21, hub.receive(0x01, 0x0F, into.get(1)).done().tag(), "the oldest 0x_1");
    Check.equal(0x11, hub.receive(0, Inbox.ANY_TAG, into.get(2)).done().tag(), "the last");
    Payload.verify(into.get(0), 0x12);
    Payload.verify(into.get(1), 0x21);
    Payload.verify(into.get(2), 0x11);
  }

  private static void verifyGoesTo(Link link, long tag, Op receive, MemorySegment into) {
    receive.stillPending();
    link.a().send(tag, Payload.of(receive.id(), SMALL)).done();
    Result result = receive.done();
    Check.equal(tag, result.tag(), "the tag received");
    Check.equal(link.b().endpoint(), result.endpoint(), "the source");
    Payload.verify(into, receive.id());
  }

  private static void order(Cluster cluster) {
    Link link = cluster.link();
    int messages = 3 * LENGTHS.length;
    for (int postedFirst : new int[] {messages, 0, messages / 2}) {
      List<Op> ops = new ArrayList<>();
      for (int i = 0; i < postedFirst; i++) {
        ops.add(receiveInTurn(link, i));
      }
      for (int i = 0; i < messages; i++) {
        ops.add(link.a().send(i % 2, Payload.of(i, LENGTHS[i % LENGTHS.length])));
      }
      cluster.linger();
      for (int i = postedFirst; i < messages; i++) {
        ops.add(receiveInTurn(link, i));
      }
      ops.forEach(Op::done);
    }
  }

  private static Op receiveInTurn(Link link, int turn) {
    MemorySegment into = Payload.blank(LARGE);
    return link.b()
        .node()
        .receive(0, Inbox.ANY_TAG, into)
        .then(result -> {
          Check.equal(LENGTHS[turn % LENGTHS.length], result.length(), "length of no. " + turn);
          Payload.verify(into.asSlice(0, result.length()), turn);
        });
  }

  private static void truncation(Cluster cluster) {
    Link link = cluster.link(settings -> settings.chunkBytes(16 * KIB));
    MemorySegment source = link.a().node().payload(1, LARGE);
    for (MemorySegment sink : List.of(link.b().node().allocate(LARGE), Payload.blank(LARGE))) {
      for (int length : new int[] {SMALL, 8_000, 20_000, LARGE}) {
        for (int room : new int[] {0, 1, length / 2, length - 1}) {
          Op send = link.a().send(length, source.asSlice(0, length));
          if (room % 2 == 1) {
            link.b().awaitMessage(length);
          }
          Op receive = link.b().receive(length, Payload.guard(sink).asSlice(0, room));
          Check.equal(length, receive.ends(Status.TRUNCATED).length(), "the full length");
          send.done();
          Payload.verify(sink.asSlice(0, room), 1);
          Payload.verifyUntouched(sink, room, LARGE);
        }
      }
    }
    link.verifyUsable();
  }

  private static void scatterGather(Cluster cluster) {
    Link link = cluster.link(settings -> settings.chunkBytes(16 * KIB));
    int[] many = new int[100];
    Arrays.fill(many, 500);
    int[][][] shapes = {
      {{3, 0, 5}, {1, 7}},
      {{}, {4}},
      {{4_000, 9_000, 1}, {13_001}},
      {{1, 70_000, 0, 29_999}, {33_333, 33_333, 0, 33_334}},
      {many, {25_001, 25_001}},
      {{50_000}, many},
    };
    for (boolean allPooled : new boolean[] {true, false}) {
      for (int[][] shape : shapes) {
        List<MemorySegment> from = parts(link.a().node(), shape[0], allPooled);
        List<MemorySegment> into = parts(link.b().node(), shape[1], allPooled);
        exchange(link, from, into, Arrays.stream(shape[0]).sum());
      }
    }
  }

  private static List<MemorySegment> parts(Node node, int[] lengths, boolean allPooled) {
    List<MemorySegment> parts = new ArrayList<>();
    Arena arena = node.cluster().arena();
    for (int length : lengths) {
      parts.add(
          switch (allPooled ? 0 : parts.size() % 3) {
            case 0 -> node.allocate(length + 1L).asSlice(1);
            case 1 -> arena.allocate(length);
            default -> Payload.blank(length);
          });
    }
    return parts;
  }

  private static void exchange(
      Link link, List<MemorySegment> from, List<MemorySegment> into, int length) {
    MemorySegment whole = Payload.of(length, length);
    long at = 0;
    for (MemorySegment part : from) {
      part.copyFrom(whole.asSlice(at, part.byteSize()));
      at += part.byteSize();
    }
    into.forEach(Payload::guard);
    Op receive =
        link.b()
            .node()
            .start("scatter", done -> link.b().endpoint().receive(1, Inbox.EXACT, into, done));
    link.a().node().start("gather", done -> link.a().endpoint().send(1, from, done)).done();
    Check.equal(length, receive.done().length(), "the length received");
    at = 0;
    for (MemorySegment part : into) {
      long filled = Math.min(part.byteSize(), length - at);
      Payload.verify(part.asSlice(0, filled), length, at);
      Payload.verifyUntouched(part, filled, part.byteSize());
      at += filled;
    }
  }
}
