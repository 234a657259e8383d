package dev.twinwire.shm;

import dev.twinwire.spi.Backend;
import dev.twinwire.spi.BackendProvider;
import dev.twinwire.spi.Finding;
import dev.twinwire.spi.internal.NativeAccess;
import dev.twinwire.tcp.TcpBackend;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.List;
import java.util.Optional;

/** Offers the backend named {@code shm}, which connects one user's processes on one Linux host. */
public final class ShmProvider implements BackendProvider {
  private static final int PATH_RANK = 30;

  /** Creates the provider. */
  public ShmProvider() {}

  @Override
  public String name() {
    return ShmMedium.NAME;
  }

  /** It reaches no other host, so {@code auto} must never choose it. */
  @Override
  public int rank() {
    return 0;
  }

  @Override
  public int pathRank() {
    return PATH_RANK;
  }

  @Override
  public Backend create() {
    Prerequisites.obstacle()
        .ifPresent(obstacle -> {
          throw NativeAccess.unavailable(obstacle);
        });
    return new TcpBackend(new ShmHost(), new ShmMedium());
  }

  @Override
  public List<Finding> diagnose() {
    Finding nativeAccess = Prerequisites.nativeAccess();
    Optional<Finding> obstacle = Prerequisites.obstacle();
    return obstacle.map(List::of).orElseGet(() -> List.of(nativeAccess, memory()));
  }

  private static Finding memory() {
    try (Arena arena = Arena.ofConfined()) {
      Libc libc = new Libc(arena);
      libc.close(SharedMemory.createFile(libc, Ring.FILE_BYTES, Ring.BASIC_BYTES));
      return new Finding("shared memory", "can create a sealed memory file", null);
    } catch (IOException e) {
      return new Finding(
          "shared memory",
          String.valueOf(e.getMessage()),
          "let the process use memfd_create, or choose the tcp backend");
    }
  }
}
