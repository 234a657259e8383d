package dev.twinwire.scenarios.named;

import dev.twinwire.Buffer;
import dev.twinwire.ByteStream;
import dev.twinwire.Effect;
import dev.twinwire.Endpoint;
import dev.twinwire.Status;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Link;
import dev.twinwire.scenarios.harness.Need;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Op;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Scenario;
import dev.twinwire.scenarios.harness.Side;
import dev.twinwire.scenarios.stream.Storm;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Byte streams. */
final class Streams {
  private static final int LARGE_BYTES = 600_000;

  private Streams() {}

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "stream-half-close",
            "small and large writes arrive in order, then the end; the other direction stays open",
            Streams::halfClose),
        Scenario.of(
            "stream-back-pressure",
            "a reader that stands still stops its writer at the limit, and no message",
            Streams::backPressure),
        Scenario.of(
            "stream-shared-budget",
            "a writer that waits for the worker's budget goes on when another stream frees it",
            Streams::sharedBudget),
        Scenario.of(
            "stream-without-copy",
            "a large write from the pool reaches the reader's hands without a copy",
            Streams::withoutCopy,
            Need.pinnedMib(16)),
        Scenario.of(
            "stream-outlives-writer",
            "bytes can be read after their writer has gone; only a graceful close is an end",
            Streams::outlivesWriter),
        Scenario.of(
            "stream-cancel",
            "a write that has not begun is left out, and one given up half-way fails the endpoint",
            Streams::cancel),
        Scenario.of(
            "stream-older-peer",
            "a peer without streams refuses reads and writes, and stays connected",
            Streams::olderPeer),
        Scenario.of(
            "stream-storm",
            "random reads, writes, pauses, hand-overs, closes and faults keep every promise",
            Storm::runSome,
            Need.pinnedMib(16)));
  }

  private static Op write(Side side, MemorySegment memory) {
    return side.node().start("write", done -> side.endpoint().stream().write(memory, done));
  }

  private static Op read(Side side, MemorySegment memory) {
    return side.node().start("read", done -> side.endpoint().stream().read(memory, done));
  }

  private static void expect(Side side, long key, int bytes) {
    MemorySegment all = Payload.blank(bytes);
    for (long at = 0; at < bytes; ) {
      long count = read(side, all.asSlice(at)).done().length();
      Check.atLeast(1, count, "the length of a read");
      at += count;
    }
    Payload.verify(all, key);
  }

  private static void expectEnd(Side side) {
    Check.equal(ByteStream.END, read(side, Payload.blank(8)).done().length(), "a read at the end");
  }

  private static void halfClose(Cluster cluster) {
    Link link = cluster.link();
    MemorySegment text = Payload.of(1, LARGE_BYTES + 100);
    write(link.a(), text.asSlice(0, 10));
    write(link.a(), text.asSlice(10, LARGE_BYTES));
    write(link.a(), text.asSlice(10 + LARGE_BYTES));
    link.a().node().start("shutdown", link.a().endpoint().stream()::shutdownOutput);
    write(link.a(), text).ends(Status.CLOSED, Effect.NONE);
    expect(link.b(), 1, LARGE_BYTES + 100);
    expectEnd(link.b());
    write(link.b(), Payload.of(2, 5000)).done();
    expect(link.a(), 2, 5000);
    expectEnd(link.b());
  }

  private static void backPressure(Cluster cluster) {
    int limit = 128 * 1024;
    int piece = 1000;
    Link link = cluster.link(settings -> settings.streamBufferBytes(limit));
    MemorySegment text = Payload.of(3, 4 * limit / piece * piece);
    long[] written = {0};
    for (int at = 0; at < text.byteSize(); at += piece) {
      write(link.a(), text.asSlice(at, piece)).then(result -> written[0] += result.length());
    }
    cluster.until("the reader's buffer to fill", () -> written[0] >= limit);
    link.verifyUsable();
    cluster.linger();
    Check.atMost(limit + 64 * 1024, written[0], "bytes that were taken and not read");
    Check.equal(written[0], link.b().endpoint().stream().available(), "bytes that can be read");
    expect(link.b(), 3, (int) text.byteSize());
  }

  private static void sharedBudget(Cluster cluster) {
    Node writer = cluster.node("writer");
    Node reader = cluster.node("reader", settings -> settings.sharedStreamBytes(100_000));
    Link hog = writer.connect(reader);
    Link other = writer.connect(reader);
    write(hog.a(), Payload.of(1, 90_000)).done();
    Op held = write(other.a(), Payload.of(2, 90_000));
    cluster.linger();
    held.stillPending();
    hog.b().close().done();
    held.done();
    expect(other.b(), 2, 90_000);
  }

  private static void withoutCopy(Cluster cluster) {
    Link link = cluster.link();
    MemorySegment text = link.a().node().payload(4, LARGE_BYTES);
    ByteStream stream = link.b().endpoint().stream();
    link.withoutCopy(() -> {
      write(link.a(), text);
      for (long at = 0; at < LARGE_BYTES; ) {
        Check.equal(0, read(link.b(), MemorySegment.ofArray(new byte[0])).done().length(), "none");
        try (Buffer piece = Check.present(stream.tryTake(), "a piece")) {
          Payload.verify(piece.segment(), 4, at);
          at += piece.segment().byteSize();
        }
      }
    });
  }

  private static void outlivesWriter(Cluster cluster) {
    Node writer = cluster.node("writer");
    Node reader = cluster.node("reader");
    for (boolean graceful : new boolean[] {true, false}) {
      Link link = writer.connect(reader);
      write(link.a(), Payload.of(5, LARGE_BYTES));
      cluster.until("all bytes", () -> link.b().endpoint().stream().available() == LARGE_BYTES);
      (graceful ? link.a().close() : link.a().abort()).done();
      cluster.until("the close", () -> link.b().endpoint().state() == Endpoint.State.CLOSED);
      Check.mentions("are unread", reader.worker().describePending(), "what waits");
      expect(link.b(), 5, LARGE_BYTES);
      if (graceful) {
        expectEnd(link.b());
      } else {
        read(link.b(), Payload.blank(8)).ends(Status.PEER_FAILED, Effect.NONE);
      }
    }
  }

  private static void cancel(Cluster cluster) {
    Link link = cluster.link(settings -> settings.streamBufferBytes(0).chunkBytes(4096));
    read(link.b(), Payload.blank(8)).cancel().ends(Status.CANCELLED, Effect.NONE);
    MemorySegment text = Payload.of(6, 100_008);
    write(link.a(), text.asSlice(0, 100_000));
    write(link.a(), Payload.of(7, 8)).cancel().ends(Status.CANCELLED, Effect.NONE);
    write(link.a(), text.asSlice(100_000));
    expect(link.b(), 6, 100_008);

    Op halfWay = write(link.a(), text);
    cluster.linger();
    halfWay.cancel().ends(Status.CANCELLED, Effect.UNKNOWN);
    read(link.b(), Payload.blank(8)).ends(Status.PEER_FAILED, Effect.NONE);
  }

  private static void olderPeer(Cluster cluster) {
    Node older = cluster.node("older");
    older.inspection().dropExtensions();
    Node.Attempt attempt = cluster.node("newer").dial(older.address(), new byte[0]);
    for (Op early :
        List.of(read(attempt.side(), Payload.blank(8)), write(attempt.side(), Payload.blank(8)))) {
      Check.mentions("upgrade", early.ends(Status.REFUSED, Effect.NONE).detail(), "the cause");
    }
    new Link(attempt.side(), older.accept()).verifyUsable();
  }
}
