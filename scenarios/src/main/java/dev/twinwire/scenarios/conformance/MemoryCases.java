package dev.twinwire.scenarios.conformance;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.twinwire.scenarios.suite.Skip;
import dev.twinwire.spi.Access;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Mapping;
import dev.twinwire.spi.TransportException.Reason;
import dev.twinwire.spi.WorkStatus;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Registering memory. */
final class MemoryCases {
  /** The pin limit above which meeting it would take too much of a host's memory. */
  private static final long LARGEST_PIN_LIMIT = 256L << 20;

  /** File systems whose pages may be plain memory, which the kernel pins for writing too. */
  private static final Set<String> IN_MEMORY = Set.of("tmpfs", "ramfs", "hugetlbfs", "overlay");

  private MemoryCases() {}

  @Rule("A region has its memory's length and alignment, and keys of its own.")
  static void registerAnyRange(End a, End b) {
    MemorySegment memory = a.side().map(64).copyFrom(MemorySegment.ofArray(a.rig().pattern(64)));
    Buffer whole = a.side().register(memory, Access.REMOTE_READ);
    Buffer part = a.side().register(memory.asSlice(13, 29), Access.REMOTE_READ);
    Check.equal("length", 29, part.region().length());
    Check.equal("alignment", 13 % 8, part.address() & 7);
    Check.that(whole.remoteKey() != part.remoteKey(), "two regions have the same key");
    whole.region().close();
    Buffer target = b.zeros(29);
    b.complete(target.readFrom(1, part));
    target.expectCopyOf(part);
  }

  @Rule("Remote write or atomic rights without local write are INVALID.")
  static void registerInconsistentRights(Rig rig) {
    Check.invalid("remote write alone", () -> rig.a().restricted(8, Access.REMOTE_WRITE));
    Check.invalid("remote atomics alone", () -> rig.a().restricted(8, Access.REMOTE_ATOMIC));
  }

  @Rule("A region of no bytes is INVALID.")
  static void registerZeroLength(Rig rig) {
    Check.invalid("zero length", () -> rig.a().register(rig.a().map(8).asSlice(0, 0)));
  }

  @Rule("Heap memory cannot be registered.")
  static void registerHeapMemory(Rig rig) {
    Check.refused(
        "heap memory",
        () -> rig.a().register(MemorySegment.ofArray(new byte[8])),
        Reason.INVALID,
        Reason.BAD_MEMORY);
  }

  @Rule("The memory of a closed arena is BAD_MEMORY.")
  static void registerClosedArena(Rig rig) {
    MemorySegment memory;
    try (Arena arena = Arena.ofConfined()) {
      memory = arena.allocate(8);
    }
    Check.refused("a closed arena", () -> rig.a().register(memory), Reason.BAD_MEMORY);
    Check.refused(
        "a closed arena, with rights that are wrong too",
        () -> rig.a().register(memory, Access.REMOTE_WRITE),
        Reason.BAD_MEMORY);
  }

  @Rule("Read-only pages are BAD_MEMORY with write access, and can be sent without it.")
  static void registerReadOnlyPages(End a, End b) throws IOException {
    byte[] content = a.rig().pattern(64);
    MemorySegment pages = mapFile(a.rig(), temporaryFolder(), MapMode.READ_ONLY, content, 64);
    Check.refused(
        "write access", () -> a.side().register(pages, Access.LOCAL_WRITE), Reason.BAD_MEMORY);
    Buffer target = b.receive(1, 64);
    a.complete(a.side().register(pages, Access.REMOTE_READ).send(2));
    b.received(1, 64);
    target.expectHolds(content);
  }

  @Rule("Read-only pages that allow windows are registered, or are BAD_MEMORY.")
  static String registerReadOnlyForWindows(Rig rig) throws IOException {
    rig.a().require(Capability.MEMORY_WINDOWS);
    MemorySegment pages = mapFile(rig, temporaryFolder(), MapMode.READ_ONLY, rig.pattern(64), 64);
    return Check.isRefused(() -> rig.a().register(pages, Access.BIND_WINDOW), Reason.BAD_MEMORY)
        ? "BAD_MEMORY"
        : "accepted";
  }

  @Rule("A writable mapping of a file on disk is registered, or is BAD_MEMORY.")
  static String registerWritableFile(Rig rig) throws IOException {
    Path folder = rig.testbed().isSimulated() ? temporaryFolder() : folderOnDisk();
    MemorySegment pages = mapFile(rig, folder, MapMode.READ_WRITE, rig.pattern(64), 64);
    return Check.isRefused(() -> rig.a().register(pages, Access.LOCAL_WRITE), Reason.BAD_MEMORY)
        ? "BAD_MEMORY"
        : "accepted";
  }

  @Rule("A region of more than 1 GiB is registered, or fails with NO_RESOURCES.")
  static String registerHugeRegion(Rig rig) throws IOException {
    long bytes = (1L << 30) + (1 << 20);
    Skip.unless(rig.host().pinLimitBytes() > 2 * bytes, "the pin limit is too low to tell");
    MemorySegment pages = mapFile(rig, temporaryFolder(), MapMode.READ_ONLY, rig.pattern(1), bytes);
    boolean refused = Check.isRefused(() -> rig.a().register(pages), Reason.NO_RESOURCES);
    Check.that(
        refused || bytes <= rig.a().limits().maxRegionBytes(),
        "a region above the advertised limit was accepted");
    return refused ? "NO_RESOURCES" : "accepted";
  }

  @Rule(
      "The same pages count against the pin limit each time, and closing a region frees its share.")
  static void registerAtPinLimit(Rig rig) {
    long limit = rig.host().pinLimitBytes();
    Skip.unless(
        limit <= LARGEST_PIN_LIMIT,
        "needs a pin limit of at most 256 MiB: an unprivileged user and ulimit -l");
    Side side = rig.a();
    int page = rig.host().pageBytes();
    long pages = Math.max(1, Math.min(limit / 4, side.limits().maxRegionBytes()) / page);
    MemorySegment memory = side.map(pages * page);
    List<Buffer> regions = new ArrayList<>();
    while (!Check.isRefused(
        () -> regions.add(side.register(memory, Access.LOCAL_WRITE)), Reason.NO_RESOURCES)) {
      Check.that(regions.size() * memory.byteSize() <= limit, "more than the limit was pinned");
    }
    Check.that(
        regions.size() * memory.byteSize() >= limit / 2, "less than half the limit was pinned");
    regions.getLast().region().close();
    side.register(memory, Access.LOCAL_WRITE);
  }

  @Rule("A region whose pages were unmapped never sends what is mapped there later.")
  static String regionOutlivesPages(End a, End b) {
    Rig rig = a.rig();
    rig.testbed().allowViolations();
    Buffer target = b.receive(1, 64);
    byte[] old = rig.pattern(64);
    Mapping mapping = rig.own(a.side().host().map(64));
    Buffer stale =
        a.side().register(mapping.segment().asSlice(0, 64), Access.LOCAL_WRITE).fill(old);
    mapping.close();
    a.side().map(64).fill((byte) 2);
    WorkStatus status = a.attempt(stale.send(2));
    if (status != WorkStatus.SUCCESS) {
      return Check.oneOf(status, WorkStatus.LOCAL_PROTECTION_ERROR, WorkStatus.FLUSHED);
    }
    b.received(1, 64);
    target.expectHolds(old);
    return "sends the old bytes";
  }

  @Rule("A region whose memory lives on works again after suspend and resume.")
  static void regionResumes(End a, End b) {
    Buffer source = a.data(64);
    Buffer target = b.zeros(64);
    source.region().suspend();
    target.region().suspend();
    Check.that(
        source.region().resume() && target.region().resume(), "a live region did not resume");
    a.complete(source.writeTo(1, target));
    target.expectCopyOf(source);
  }

  @Rule("A suspended region lets an automatic arena be collected, and can then be closed.")
  static void regionSuspendedHoldsNothing(Rig rig) {
    WeakReference<MemorySegment.Scope> scope = registerAndSuspend(rig);
    for (int i = 0; i < 10 && !scope.refersTo(null); i++) {
      System.gc();
    }
    Check.that(scope.refersTo(null), "the suspended region keeps its memory reachable");
  }

  private static WeakReference<MemorySegment.Scope> registerAndSuspend(Rig rig) {
    MemorySegment memory = Arena.ofAuto().allocate(64, 64);
    rig.own(rig.a().domain().register(memory, Set.of())).suspend();
    return new WeakReference<>(memory.scope());
  }

  /** Maps a new file, which is a hole up to the content at its end. */
  @SuppressWarnings("MustBeClosedChecker") // The rig closes the arena.
  private static MemorySegment mapFile(
      Rig rig, Path folder, MapMode mode, byte[] content, long bytes) throws IOException {
    Path file = Files.createTempFile(folder, "twinwire", ".pages");
    rig.own(() -> Files.delete(file));
    try (FileChannel channel = FileChannel.open(file, READ, WRITE)) {
      channel.write(ByteBuffer.wrap(content), bytes - content.length);
      return channel.map(mode, 0, bytes, rig.own(Arena.ofShared()));
    }
  }

  private static Path temporaryFolder() {
    return Path.of(System.getProperty("java.io.tmpdir"));
  }

  private static Path folderOnDisk() throws IOException {
    for (Path folder : List.of(temporaryFolder(), Path.of("").toAbsolutePath())) {
      if (Files.isWritable(folder) && !IN_MEMORY.contains(Files.getFileStore(folder).type())) {
        return folder;
      }
    }
    throw new Skip("neither the temporary nor the current folder is writable and surely on disk");
  }
}
