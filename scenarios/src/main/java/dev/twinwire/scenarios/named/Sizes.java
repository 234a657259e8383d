package dev.twinwire.scenarios.named;

import static dev.twinwire.scenarios.named.Units.KIB;

import dev.twinwire.Settings;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Link;
import dev.twinwire.scenarios.harness.Need;
import dev.twinwire.scenarios.harness.Op;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Scenario;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.List;
import java.util.TreeSet;

/** Messages of every length at which the protocol changes, from and into every kind of memory. */
final class Sizes {
  private static final int PACKET = 2 * KIB;
  private static final int EAGER = 8 * KIB;
  private static final int CHUNK = 32 * KIB;
  private static final int LONGEST = 5 * CHUNK + 3;

  /** Room for a message at an odd offset, with untouched bytes on both sides. */
  private static final int ROOM = LONGEST + 16;

  private Sizes() {}

  static List<Scenario> all() {
    return List.of(
        Scenario.of("sizes-pool", "every boundary length between pool buffers", Sizes::pool),
        Scenario.of("sizes-arena", "the same between users' arenas", Sizes::arena),
        Scenario.of(
            "sizes-arena-zero-copy", "the same with zero-copy receives", Sizes::zeroCopyArena),
        Scenario.of("sizes-mapped-file", "the same from a read-only mapped file", Sizes::file),
        Scenario.of("sizes-heap", "the same between heap arrays", Sizes::heap),
        Scenario.of(
            "sizes-mixed",
            "the same for byte buffers and the library's arena, between peers whose settings differ",
            Sizes::mixed),
        Scenario.of(
            "huge-message",
            "a message of more than 2 GiB arrives whole, with no copy",
            Sizes::huge,
            Need.ASKED_FOR,
            Need.pinnedMib(4_200)));
  }

  private static Settings.Builder boundaries(Settings.Builder settings) {
    return settings.packetBytes(PACKET).eagerBytes(EAGER).chunkBytes(CHUNK);
  }

  /** Header sizes are the engine's business, so the lengths below a limit are covered densely. */
  private static List<Integer> lengths(Cluster cluster) {
    TreeSet<Integer> lengths = new TreeSet<>(List.of(0, LONGEST));
    for (int power = 1; power <= 4 * CHUNK; power *= 2) {
      lengths.addAll(List.of(power - 1, power, power + 1));
    }
    int stride = cluster.count("bytes between lengths near a limit", 1, 8);
    for (int below = 0; below <= 64; below += stride) {
      lengths.addAll(List.of(64 - below, 128 - below, 256 - below, PACKET - below));
      lengths.add(2 * PACKET - 2 * below);
    }
    cluster.note(lengths.size() + " lengths");
    return List.copyOf(lengths);
  }

  /** Sends each length once to a receive that waits for it, and once ahead of its receive. */
  private static void sweep(
      Link link, MemorySegment source, MemorySegment sink, List<Integer> lengths) {
    for (int length : lengths) {
      int offset = length % 8;
      MemorySegment room = sink.asSlice(0, length + 16L);
      for (boolean expected : new boolean[] {true, false}) {
        Payload.guard(room);
        Op send =
            link.a()
                .node()
                .start(
                    "send of " + length + " bytes",
                    done -> link.a().endpoint().send(length, source, offset, length, done));
        if (!expected) {
          link.b().awaitMessage(length);
        }
        Op receive = link.b().receive(length, room.asSlice(5, length + 3L));
        Check.equal(length, receive.done().length(), "the length received");
        send.done();
        Payload.verify(room.asSlice(5, length), 1, offset);
        Payload.verifyUntouched(room, 0, 5);
        Payload.verifyUntouched(room, 5L + length, room.byteSize());
      }
    }
  }

  private static void verifyLongestIsNotCopied(
      Link link, MemorySegment source, MemorySegment sink) {
    link.withoutCopy(() -> sweep(link, source, sink, List.of(LONGEST)));
  }

  private static void pool(Cluster cluster) {
    Link link = cluster.link(Sizes::boundaries);
    MemorySegment source = link.a().node().payload(1, ROOM);
    MemorySegment sink = link.b().node().allocate(ROOM);
    sweep(link, source, sink, lengths(cluster));
    verifyLongestIsNotCopied(link, source, sink);
  }

  private static void arena(Cluster cluster) {
    Link link = cluster.link(Sizes::boundaries);
    MemorySegment source = Payload.fill(cluster.arena().allocate(ROOM), 1);
    sweep(link, source, cluster.arena().allocate(ROOM), lengths(cluster));
    Check.equal(0, link.b().node().statistics().cacheEntries(), "registrations for receives");
    verifyLongestIsNotCopied(link, source, link.b().node().allocate(ROOM));
  }

  private static void zeroCopyArena(Cluster cluster) {
    Link link = cluster.link(settings -> boundaries(settings).zeroCopyReceives(true));
    MemorySegment source = Payload.fill(cluster.arena().allocate(ROOM), 1);
    MemorySegment sink = cluster.arena().allocate(ROOM);
    sweep(link, source, sink, lengths(cluster));
    verifyLongestIsNotCopied(link, source, sink);
  }

  private static void file(Cluster cluster) throws IOException {
    Link link = cluster.link(Sizes::boundaries);
    Path file = Files.createTempFile("twinwire-", ".bin");
    cluster.own(() -> Files.delete(file));
    Files.write(file, Payload.of(1, ROOM).toArray(ValueLayout.JAVA_BYTE));
    MemorySegment source;
    try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ)) {
      source = channel.map(FileChannel.MapMode.READ_ONLY, 0, ROOM, cluster.arena());
    }
    MemorySegment sink = link.b().node().allocate(ROOM);
    sweep(link, source, sink, lengths(cluster));
    verifyLongestIsNotCopied(link, source, sink);
  }

  private static void heap(Cluster cluster) {
    sweep(
        cluster.link(Sizes::boundaries),
        Payload.of(1, ROOM),
        Payload.blank(ROOM),
        lengths(cluster));
  }

  private static void mixed(Cluster cluster) {
    Link link = cluster.node("a").connect(cluster.node("b", Sizes::boundaries));
    List<Integer> lengths = List.of(0, 1, PACKET, EAGER, EAGER + 1, CHUNK, CHUNK + 1, LONGEST);
    MemorySegment direct = MemorySegment.ofBuffer(ByteBuffer.allocateDirect(ROOM));
    MemorySegment longs = MemorySegment.ofArray(new long[ROOM / Long.BYTES + 1]);
    try (Arena arena = link.b().node().worker().newArena()) {
      MemorySegment pooled = arena.allocate(ROOM);
      sweep(link, Payload.fill(direct, 1), pooled, lengths);
      sweep(link.reversed(), Payload.fill(pooled, 1).asReadOnly(), direct, lengths);
      sweep(link, Payload.fill(longs, 1), pooled, lengths);
      sweep(link.reversed(), Payload.fill(pooled, 1), longs, lengths);
    }
    Check.equal(0, link.a().node().statistics().cacheEntries(), "cached byte buffers");
  }

  private static void huge(Cluster cluster) {
    long bytes = (1L << 31) + 12_345;
    cluster.patience(Duration.ofMinutes(15));
    // Pinning gigabytes keeps this thread from the other worker for longer than a peer waits.
    Link link = cluster.link(settings -> settings.peerTimeout(Duration.ofMinutes(15)));
    MemorySegment from = link.a().node().allocate(bytes);
    MemorySegment into = link.b().node().allocate(bytes);
    link.withoutCopy(() -> link.transfer(from, into, 1));
    cluster.note(bytes + " bytes");
  }
}
