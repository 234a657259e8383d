package dev.twinwire.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.verbs.Structs.PollFd;
import dev.twinwire.verbs.Structs.Timespec;
import java.lang.foreign.Arena;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

@OnLinux
class WakeupTest {
  @Test
  void aBurstOfSignalsIsOneWakeUpAndTheNextSignalIsNotLost() {
    try (Arena arena = Arena.ofConfined()) {
      Wakeup wakeup = new Wakeup(arena);
      wakeup.signal();
      wakeup.signal();
      assertThat(isReady(arena, wakeup)).isTrue();
      wakeup.clear();
      assertThat(isReady(arena, wakeup)).isFalse();
      wakeup.signal();
      assertThat(isReady(arena, wakeup)).isTrue();
      wakeup.close();
    }
  }

  @Test
  void aSignalDuringOrAfterCloseNeverReachesTheDescriptorsNextOwner() {
    try (Arena arena = Arena.ofConfined()) {
      for (int round = 0; round < 500; round++) {
        Wakeup closing = new Wakeup(arena);
        boolean racing = round % 2 == 0;
        CompletableFuture<Void> race =
            CompletableFuture.runAsync(racing ? closing::signal : () -> {});
        closing.close();
        Wakeup next = new Wakeup(arena);
        race.join();
        closing.signal();
        assertThat(isReady(arena, next)).isFalse();
        next.close();
      }
    }
  }

  private static boolean isReady(Arena arena, Wakeup wakeup) {
    long entry = Memory.allocate(arena, PollFd.SIZE);
    Memory.putInt(entry + PollFd.FD, wakeup.descriptor());
    Memory.putShort(entry + PollFd.EVENTS, Abi.POLLIN);
    return CFunction.PPOLL.invoke(entry, 1, Memory.allocate(arena, Timespec.SIZE), 0) == 1;
  }
}
