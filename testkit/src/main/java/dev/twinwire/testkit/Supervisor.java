package dev.twinwire.testkit;

import dev.twinwire.RequestFailedException;
import dev.twinwire.Twinwire;
import java.time.Duration;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs a node's {@link Boot} for each of its processes, as a service manager would. */
final class Supervisor {
  private static final int MOST_TRIES = 100;
  private static final Duration BETWEEN_TRIES = Duration.ofSeconds(1);

  private final Cluster cluster;
  private final Node node;
  private final Boot boot;

  /** The context of the last process whose boot has returned. */
  private volatile @Nullable Twinwire booted;

  Supervisor(Cluster cluster, Node node, Boot boot) {
    this.cluster = cluster;
    this.node = node;
    this.boot = Objects.requireNonNull(boot, "boot");
  }

  boolean hasEverBooted() {
    return booted != null;
  }

  boolean hasBooted(Twinwire context) {
    return context.equals(booted);
  }

  void bootFirst() throws InterruptedException {
    node.start("boot", this::run).join();
  }

  /** Starts a new process and its boot. The action runs once a boot has returned. */
  void restart(Runnable whenUp) {
    restart(whenUp, 1);
  }

  private void restart(Runnable whenUp, int tries) {
    if (node.simulated().isAlive()) {
      whenUp.run();
      return;
    }
    node.simulated().restart();
    node.startDaemon(
        "boot",
        () -> {
          try {
            run();
            cluster.simulation().after(Duration.ZERO, whenUp);
          } catch (Exception thrown) {
            if (tries == MOST_TRIES || !isFailedRequest(thrown)) {
              throw thrown;
            }
            node.note("its boot failed, and will be tried again: " + thrown);
            cluster.simulation().after(BETWEEN_TRIES, () -> restart(whenUp, tries + 1));
            node.kill();
          }
        });
  }

  private void run() throws Exception {
    Twinwire context = node.twinwire();
    boot.run(context);
    booted = context;
  }

  private static boolean isFailedRequest(Throwable thrown) {
    return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
        .limit(8)
        .anyMatch(cause -> cause instanceof RequestFailedException);
  }
}
