package dev.twinwire.spi.internal;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NativeWaitTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void eachInterruptEndsACallThatIgnoresThemAndNoCarrierWaits(boolean virtual) throws Exception {
    Semaphore woken = new Semaphore(0);
    BlockingQueue<Thread> callers = new LinkedBlockingQueue<>();
    NativeWait wait =
        new NativeWait(
            () -> {
              callers.add(Thread.currentThread());
              woken.acquireUninterruptibly();
              return 1;
            },
            woken::release);
    FutureTask<List<Object>> twice =
        new FutureTask<>(
            () -> List.of(wait.run(), Thread.interrupted(), wait.run(), Thread.interrupted()));
    Thread thread = (virtual ? Thread.ofVirtual() : Thread.ofPlatform().daemon()).start(twice);
    for (int i = 0; i < 2; i++) {
      assertThat(callers.poll(1, TimeUnit.MINUTES).isVirtual()).isFalse();
      thread.interrupt();
    }
    assertThat(twice.get(1, TimeUnit.MINUTES)).containsExactly(1, true, 1, true);
  }
}
