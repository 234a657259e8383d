package dev.twinwire.cli.perf;

import com.sun.management.ThreadMXBean;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;
import org.jspecify.annotations.Nullable;

/** What the JVM says about itself. Asking allocates nothing. */
final class Jvm {
  private final ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
  private final @Nullable CompilationMXBean compiler = ManagementFactory.getCompilationMXBean();

  long bytesAllocatedByThisThread() {
    return threads.getCurrentThreadAllocatedBytes();
  }

  long bytesAllocatedByAllThreads() {
    return threads.getTotalThreadAllocatedBytes();
  }

  long millisSpentCompiling() {
    return compiler == null ? 0 : compiler.getTotalCompilationTime();
  }
}
