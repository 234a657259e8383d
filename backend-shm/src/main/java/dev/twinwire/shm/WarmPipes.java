package dev.twinwire.shm;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/**
 * The pipes that have been used since the device last slept, whose peers need not ring the
 * doorbell. A few are polled, which is fastest. The peers of the others mark the {@link Board}.
 *
 * <p>A pipe that may be ready is <em>listed</em>, and asked at every poll. It leaves that list only
 * when it is not ready and its peer will say when it is.
 */
final class WarmPipes {
  /** How a device learns of a pipe's input. */
  enum Mode {
    COLD,
    MARKED,
    POLLED
  }

  static final int MOST_POLLED = 8;

  private static final int REVIEWED = 128;

  private final Board board;
  private final Epoll epoll;
  private final List<ShmPipe> warm = new ArrayList<>();
  private final List<ShmPipe> listed = new ArrayList<>();
  private final IntConsumer onMarked = this::marked;
  private int polled;
  private int lastReviewed;

  /** More than the number of any pipe that has been marked. */
  private int limit;

  WarmPipes(Board board, Epoll epoll) {
    this.board = board;
    this.epoll = epoll;
  }

  boolean isEmpty() {
    return warm.isEmpty();
  }

  /** Warms a pipe if it is cold, and asks it at the next poll. */
  void add(ShmPipe pipe) {
    if (pipe.mode == Mode.COLD) {
      pipe.warmIndex = warm.size();
      warm.add(pipe);
      pipe.mode = Mode.MARKED;
      if (!promote(pipe)) {
        askForMarks(pipe);
      }
    }
    list(pipe);
  }

  void remove(ShmPipe pipe) {
    if (pipe.mode != Mode.COLD) {
      polled -= pipe.mode == Mode.POLLED ? 1 : 0;
      pipe.mode = Mode.COLD;
      ShmPipe last = warm.getLast();
      last.warmIndex = pipe.warmIndex;
      warm.set(pipe.warmIndex, last);
      warm.removeLast();
    }
  }

  /** Reports the owners of those that are ready. */
  void report(Consumer<Object> onReady) {
    if (warm.size() > polled) {
      board.take(limit, onMarked);
    }
    for (int i = 0; i < listed.size(); ) {
      ShmPipe pipe = listed.get(i);
      if (pipe.isReady()) {
        promote(pipe);
        onReady.accept(pipe.owner());
        i++;
      } else if (pipe.mode == Mode.POLLED || (pipe.mode == Mode.MARKED && pipe.wantsRoom())) {
        i++;
      } else {
        pipe.listed = false;
        listed.set(i, listed.getLast());
        listed.removeLast();
      }
    }
  }

  /**
   * Lets polled pipes that were not used since the last call make way for others, and looks at the
   * rings of some of those in case a mark was wiped.
   */
  void review() {
    if (warm.size() == polled) {
      return;
    }
    for (int i = 0; i < listed.size(); i++) {
      ShmPipe pipe = listed.get(i);
      if (pipe.mode == Mode.POLLED && !pipe.used) {
        polled--;
        askForMarks(pipe);
      }
      pipe.used = false;
    }
    for (int left = Math.min(warm.size(), REVIEWED); left > 0; left--) {
      lastReviewed = (lastReviewed + 1) % warm.size();
      list(warm.get(lastReviewed));
    }
  }

  /** Has all ask for their doorbell, and returns true; or stops at a pipe that is ready. */
  boolean coolAll() {
    while (!warm.isEmpty()) {
      ShmPipe pipe = warm.getLast();
      remove(pipe);
      pipe.askForDoorbell();
      if (pipe.isReady()) {
        add(pipe);
        return false;
      }
    }
    return true;
  }

  private void askForMarks(ShmPipe pipe) {
    pipe.mode = Mode.MARKED;
    limit = Math.max(limit, pipe.number() + 1);
    pipe.askForMarks();
  }

  private boolean promote(ShmPipe pipe) {
    if (pipe.mode != Mode.MARKED || polled == MOST_POLLED) {
      return false;
    }
    polled++;
    pipe.mode = Mode.POLLED;
    pipe.askForNothing();
    return true;
  }

  private void marked(int bit) {
    for (int number = bit; number < limit; number += Board.BITS) {
      if (epoll.channel(number) instanceof ShmPipe pipe && pipe.mode == Mode.MARKED) {
        list(pipe);
      }
    }
  }

  private void list(ShmPipe pipe) {
    if (!pipe.listed) {
      pipe.listed = true;
      listed.add(pipe);
    }
  }
}
