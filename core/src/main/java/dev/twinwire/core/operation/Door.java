package dev.twinwire.core.operation;

import dev.twinwire.Completion;
import java.util.Objects;

/** Who may call a worker, and until when. Everything that a user holds asks here first. */
public final class Door {
  public enum State {
    OPEN,
    /** The worker's endpoints are closing; callbacks may still start operations. */
    CLOSING,
    /** The last callbacks are running, and may not. */
    SEALED,
    CLOSED
  }

  private final Thread creator = Thread.currentThread();

  /** Other threads read it without a lock, but never find themselves in it by mistake. */
  private Thread owner = creator;

  private State state = State.OPEN;
  private boolean sealed;

  public void enter(State next) {
    state = next;
    sealed = next == State.SEALED || next == State.CLOSED;
  }

  public boolean isOpen() {
    return state == State.OPEN;
  }

  public boolean isSealed() {
    return sealed;
  }

  public boolean isClosed() {
    return state == State.CLOSED;
  }

  /** Admits the calling thread in place of the creator, which is in a callback or dead. */
  public void borrow() {
    owner = Thread.currentThread();
  }

  public void giveBack() {
    owner = creator;
  }

  public boolean isBorrowed() {
    return !owner.equals(creator);
  }

  public boolean isOwner() {
    return Thread.currentThread().equals(owner);
  }

  public void checkThread() {
    if (!isOwner()) {
      throw new WrongThreadException(
          "this worker belongs to the thread "
              + creator.getName()
              + "; use it there, or use a SharedWorker");
    }
  }

  public void checkOpen() {
    checkThread();
    if (isSealed()) {
      throw new IllegalStateException("this worker is closed");
    }
  }

  public void checkOpen(Completion completion) {
    checkOpen();
    Objects.requireNonNull(completion, "completion; pass Completion.IGNORE for none");
  }
}
