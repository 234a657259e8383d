package dev.twinwire.scenarios.pipe;

import dev.twinwire.tcp.pipe.Selectable;
import org.jspecify.annotations.Nullable;

/** A socket of either kind, as its switchboard sees it. */
abstract class Descriptor implements Selectable {
  private MemorySwitchboard board;
  private @Nullable Object owner;
  private int wanted;
  private boolean open = true;

  Descriptor(MemorySwitchboard board) {
    this.board = board;
    board.opened(this);
  }

  /** Returns all that it is ready for, wanted or not. */
  abstract int readiness();

  /** Ends it as the kernel does for a process that has died, or as a loss of power does. */
  abstract void die(boolean silently);

  @Override
  public final void register(Object newOwner) {
    owner = newOwner;
  }

  @Override
  public final void want(int readiness) {
    wanted = readiness;
  }

  public final boolean isOpen() {
    return open;
  }

  final @Nullable Object owner() {
    return owner;
  }

  final boolean isSelected() {
    return wanted != 0 && (wanted & readiness()) != 0;
  }

  final MemorySwitchboard board() {
    return board;
  }

  final Station station() {
    return board.station();
  }

  /** Says that it may have become ready. */
  final void changed() {
    // One that wants nothing is being polled without the selector.
    if (open && owner != null && (wanted == 0 || isSelected())) {
      station().stirred();
    }
    if (open && isSelected()) {
      board.signal();
    }
  }

  /** Leaves its switchboard, and stays open. */
  final void leave() {
    owner = null;
    wanted = 0;
    board.closed(this);
  }

  final void join(MemorySwitchboard next) {
    board = next;
    next.opened(this);
  }

  /** Closes it without a word to anyone. */
  final void vanish() {
    open = false;
    board.closed(this);
  }
}
