package dev.twinwire.properties.run;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.twinwire.scenarios.conformance.Check;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Files;
import java.util.SplittableRandom;

/** Bytes to move and to compare. Every try gets the same ones, in the same order. */
public final class Content {
  /** The longest content that there is. */
  public static final int MOST_BYTES = 1 << 20;

  private static final int STARTS = 65_521;
  private static final MemorySegment NOISE = noise();

  private int start;

  /**
   * Two mappings of one file, which is gone when their arena is.
   *
   * @param readOnly pages that the kernel, and not only the JVM, keeps from being written
   */
  public record MappedFile(MemorySegment writable, MemorySegment readOnly) {}

  /** Starts from the first content. */
  public Content() {}

  /** Returns read-only native bytes that differ from those before. */
  public MemorySegment next(long bytes) {
    start = (start + 4_099) % STARTS;
    return NOISE.asSlice(start, bytes);
  }

  /** Maps a new temporary file that holds the next content. */
  public MappedFile nextFile(long bytes, Arena arena) {
    try (FileChannel file =
        FileChannel.open(
            Files.createTempFile("twinwire", ".pages"), READ, WRITE, DELETE_ON_CLOSE)) {
      return new MappedFile(
          file.map(MapMode.READ_WRITE, 0, bytes, arena).copyFrom(next(bytes)),
          file.map(MapMode.READ_ONLY, 0, bytes, arena));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Fails unless the memory holds exactly these bytes. */
  public static void expect(String what, MemorySegment expected, MemorySegment actual) {
    long at = expected.mismatch(actual);
    Check.that(at < 0, what + ": wrong at byte " + at + " of " + expected.byteSize());
  }

  private static MemorySegment noise() {
    byte[] bytes = new byte[MOST_BYTES + STARTS];
    new SplittableRandom(1).nextBytes(bytes);
    return Arena.ofAuto()
        .allocate(bytes.length)
        .copyFrom(MemorySegment.ofArray(bytes))
        .asReadOnly();
  }
}
