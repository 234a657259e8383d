package dev.twinwire.core.device;

import dev.twinwire.LimitException;
import dev.twinwire.core.pool.Block;
import dev.twinwire.core.pool.BufferPool;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Lends packet-sized buffers for sending and bouncing. It may have none to lend; an endpoint then
 * uses its small reserve, so that nobody ever waits for another's buffers.
 *
 * <p>With the defaults it pins up to 1 MiB while the worker sends, and each reserve pins 512 bytes.
 */
public final class Staging {
  private static final int WINDOWS = 4;
  private static final int RESERVE_BYTES = 512;

  private final BufferPool pool;
  private final int packetBytes;
  private final int most;

  /**
   * The buffer given back last. It stays at hand, since most packets are inline and need one
   * briefly.
   */
  private @Nullable Block atHand;

  private boolean atHandIsFree;
  private int lent;
  private boolean mayGrow = true;

  public Staging(BufferPool pool, Sizing sizing) {
    this.pool = pool;
    packetBytes = sizing.packetBytes();
    most = WINDOWS * sizing.roomy().packetWindow();
  }

  /** Allocates an endpoint's reserve, which is then its own to free. */
  public Block newReserve() {
    return pool.allocate(Math.min(RESERVE_BYTES, packetBytes));
  }

  public @Nullable Block take() {
    if (lent == most) {
      return null;
    }
    if (atHandIsFree) {
      atHandIsFree = false;
      lent++;
      return atHand;
    }
    try {
      Block block = mayGrow ? pool.allocate(packetBytes) : pool.allocateFromSlabs(packetBytes);
      lent += block == null ? 0 : 1;
      return block;
    } catch (LimitException refused) {
      // Asking is expensive, so do not ask for every packet.
      mayGrow = false;
      return null;
    }
  }

  public void give(Block block) {
    lent--;
    if (atHandIsFree) {
      block.free();
      return;
    }
    atHandIsFree = true;
    if (!block.equals(atHand)) {
      atHand = block;
    }
  }

  /** Lets go of what is idle, and allows growth again. */
  public void tidy() {
    if (atHandIsFree) {
      atHandIsFree = false;
      Objects.requireNonNull(atHand).free();
    }
    mayGrow = true;
  }
}
