package dev.twinwire.scenarios.store;

import static dev.twinwire.scenarios.threaded.Stage.LONG_AGO;

import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.memory.MemoryServer;
import dev.twinwire.sim.SimNode;
import dev.twinwire.spi.Backend;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One server process, and what its counters should say. */
final class Server {
  static final int PORT = 7480;
  static final long SPACE_BYTES = 1024;

  private static final long ENTRY_BYTES = 192;
  private static final long OWN_EXTENT_BYTES = 1 << 20;
  private static final long LEAST_SHARED_BYTES = 16 << 10;
  private static final long MOST_SHARED_BYTES = 8 << 20;

  final SimNode host;
  final long capacity;
  final Twinwire context;
  final MemoryServer running;
  final Map<String, Stored> spaces = new TreeMap<>();

  long commits;
  long logBytes;
  long fencings;
  long refusals;

  /** How many commits have lost their connection after they had staged something, for certain. */
  long abandoned;

  /** Whether a fault or a race may have moved the counters of refusals, fencings and the like. */
  boolean disturbed;

  /** Whether a commit in doubt has gone with its space, so that nobody can learn its outcome. */
  boolean lostCount;

  boolean stopping;
  long pausedUntil = LONG_AGO;

  Server(SimNode host, Backend backend, Settings settings, long capacity) {
    this.host = host;
    this.capacity = capacity;
    context = Twinwire.open(backend, settings);
    running = MemoryServer.start(context, PORT, capacity);
  }

  boolean isUp() {
    return !stopping && host.isAlive();
  }

  long used() {
    return running.statistics().usedBytes();
  }

  /** Returns whether the pin limit may keep it from granting keys. */
  boolean mayLackPins() {
    return Math.min(context.settings().pinLimitBytes(), host.profile().pinLimitBytes())
        < capacity + (16 << 20);
  }

  /** Returns the most that new blocks and a staged log may take while this much is in use. */
  long mostNeeded(Map<String, byte[]> blocks, long stagedBytes, long used) {
    long ahead =
        Math.min(
            Math.clamp(capacity / 2, LEAST_SHARED_BYTES, MOST_SHARED_BYTES), (capacity - used) / 8);
    long need = pages(stagedBytes);
    long small = 0;
    for (Map.Entry<String, byte[]> block : blocks.entrySet()) {
      long size = block.getValue().length;
      long extent = Math.min(ahead, Math.max(LEAST_SHARED_BYTES, (used + small) / 2));
      small += isSmall(size) ? pages(Math.max(size, extent)) : 0;
      need += charge(block.getKey()) + (isSmall(size) ? 0 : pages(size));
    }
    return need + small;
  }

  /** Returns whether a space's extents are sure to have a hole for all of these new blocks. */
  boolean hasHoleFor(Stored space, Map<String, byte[]> blocks, long used) {
    long small =
        space.contents.blocks().values().stream().filter(bytes -> isSmall(bytes.length)).count();
    long wanted = blocks.values().stream().mapToLong(bytes -> bytes.length).sum();
    // Each block has at most one hole behind it, and each extent one more.
    return spaces.size() == 1
        && small > 0
        && isSmall(wanted)
        && wanted <= (used - exactBytes() - smallBytes()) / (2 * small);
  }

  /** Returns what is charged to the byte: everything but the extents that small blocks share. */
  long exactBytes() {
    return SPACE_BYTES * spaces.size()
        + blocks()
            .mapToLong(block ->
                charge(block.getKey())
                    + (isSmall(block.getValue().length) ? 0 : pages(block.getValue().length)))
            .sum();
  }

  private long smallBytes() {
    return blocks().mapToLong(block -> block.getValue().length).filter(Server::isSmall).sum();
  }

  private Stream<Map.Entry<String, byte[]>> blocks() {
    return spaces.values().stream().flatMap(space -> space.contents.blocks().entrySet().stream());
  }

  /** Returns why this cannot be the number of bytes in use; or nothing, if it can. */
  Optional<String> refute(long used) {
    long exact = exactBytes();
    long smallBytes = smallBytes();
    long shared = used - exact;
    boolean fits =
        shared >= smallBytes && shared == pages(shared) && (smallBytes > 0 || shared == 0);
    return fits
        ? Optional.empty()
        : Optional.of(
            exact + " bytes, and whole pages for " + smallBytes + " bytes of small blocks");
  }

  private static boolean isSmall(long size) {
    return size > 0 && size < OWN_EXTENT_BYTES;
  }

  static long charge(String tag) {
    return ENTRY_BYTES + 2L * tag.length();
  }

  private long pages(long bytes) {
    int page = context.host().pageBytes();
    return Math.ceilDiv(bytes, page) * page;
  }
}
