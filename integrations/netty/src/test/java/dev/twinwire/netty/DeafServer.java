package dev.twinwire.netty;

import dev.twinwire.Incoming;
import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** A process without Netty that prints its port, accepts, and reads nothing, for a minute. */
public final class DeafServer {
  private DeafServer() {}

  static Process start(String backend) throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "--enable-native-access=ALL-UNNAMED",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            DeafServer.class.getName(),
            backend)
        .redirectErrorStream(true)
        .start();
  }

  public static void main(String[] args) {
    try (Twinwire twinwire = Twinwire.open(Settings.builder().backend(args[0]).build());
        Worker worker = twinwire.newWorker()) {
      System.out.println(worker.listen(0, Incoming::accept).address().getPort());
      long start = System.nanoTime();
      while (System.nanoTime() - start < TimeUnit.MINUTES.toNanos(1)) {
        if (worker.progress() == 0) {
          worker.awaitWork(TimeUnit.SECONDS.toNanos(1));
        }
      }
    }
  }
}
