package dev.twinwire.shm;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Settings;
import dev.twinwire.Status;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
import java.util.Arrays;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@OnLinux
@Timeout(120)
class AllocationTest {
  private static final int MESSAGES = 2000;

  @AutoClose
  private final Twinwire twinwire = Twinwire.open(Settings.builder().backend("shm").build());

  private int succeeded;
  private final Completion count =
      result -> succeeded += result.status().equals(Status.DONE) ? 1 : 0;

  /**
   * The JVM allocates as it links and compiles, so one whole window without a byte is the proof.
   */
  @ParameterizedTest
  @CsvSource({"1, 8, false", "1, 100000, false", "12, 8, false", "1, 8, true"})
  void messagesAllocateNothing(int connections, int size, boolean sleeps) {
    Worker worker = twinwire.newWorker();
    InetSocketAddress address = worker.listen(0, incoming -> incoming.accept()).address();
    Endpoint[] endpoints = new Endpoint[connections];
    Arrays.setAll(endpoints, _ -> worker.connect(address));
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    long allocated = -1;
    try (var buffer = worker.allocate(2L * size)) {
      MemorySegment memory = buffer.segment();
      for (int window = 0; window < 500 && allocated != 0; window++) {
        long before = threads.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < MESSAGES; i++) {
          succeeded = 0;
          worker.receive(1, -1, memory, size, size, count);
          endpoints[i % connections].send(1, memory, 0, size, count);
          while (succeeded < 2) {
            if (worker.progress() == 0 && sleeps) {
              worker.awaitWork(1_000_000);
            }
          }
        }
        allocated = threads.getCurrentThreadAllocatedBytes() - before;
      }
    }

    assertThat(allocated).isZero();
  }
}
