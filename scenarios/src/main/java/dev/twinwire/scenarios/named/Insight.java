package dev.twinwire.scenarios.named;

import static dev.twinwire.scenarios.named.Units.LARGE;
import static dev.twinwire.scenarios.named.Units.SMALL;

import dev.twinwire.Statistics;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Link;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Op;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Scenario;
import dev.twinwire.scenarios.suite.Skip;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;

/** What a worker tells of itself. */
final class Insight {
  private Insight() {}

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "statistics-any-thread",
            "another thread reads sane statistics while messages flow, and the totals are exact",
            Insight::statistics),
        Scenario.of(
            "pending-dump", "a worker says what each pending request waits for", Insight::pending),
        Scenario.of(
            "flight-recorder",
            "connections, registrations and failures appear as JFR events",
            Insight::flightRecorder));
  }

  private static void statistics(Cluster cluster) {
    Link link = cluster.link();
    Node b = link.b().node();
    AtomicBoolean flowing = new AtomicBoolean(true);
    Runnable watch =
        () -> {
          long seen = 0;
          do {
            Statistics now = b.statistics();
            now.toMap().forEach((name, value) -> Check.atLeast(0, value, name));
            Check.atLeast(seen, now.messagesReceived(), "messages received");
            seen = now.messagesReceived();
            LockSupport.parkNanos(100_000);
          } while (flowing.get());
        };
    CompletableFuture<Void> watcher =
        CompletableFuture.runAsync(watch, Thread.ofPlatform().daemon()::start);
    int messages = cluster.iterations("messages", 2_000, 200);
    try {
      for (int i = 0; i < messages; i++) {
        link.transfer(Payload.blank(SMALL), Payload.blank(SMALL), i);
      }
    } finally {
      flowing.set(false);
    }
    watcher.join();
    Check.equal(messages, b.statistics().messagesReceived(), "messages received");
    Check.equal(messages, link.a().node().statistics().messagesSent(), "messages sent");
    Check.atLeast(b.faults().pinnedBytes(), b.statistics().pinnedBytes(), "pinned bytes");
  }

  private static void pending(Cluster cluster) {
    Link link = cluster.link();
    Worker worker = link.a().node().worker();
    link.b().node().worker().handle(1, _ -> {});
    List<Op> ops =
        List.of(
            link.a().receive(7, Payload.blank(SMALL)),
            link.a().send(8, Payload.of(8, LARGE)),
            link.a().call(1, Payload.of(9, SMALL)));
    link.b().awaitMessage(8);
    cluster.linger();
    List<String> lines = worker.describePending().toLowerCase(Locale.ROOT).lines().toList();
    Check.equal(ops.size(), lines.size(), "lines in " + lines);
    for (String kind : List.of("receive", "send", "call")) {
      Check.mentions(kind, lines.toString(), "the dump");
    }
    ops.forEach(op -> op.cancel().ends(Status.CANCELLED));
    Check.equal("", worker.describePending().strip(), "the dump with nothing pending");
  }

  private static void flightRecorder(Cluster cluster) throws IOException {
    Skip.unless(FlightRecorder.isAvailable(), "this JVM has no flight recorder");
    List<String> expected =
        List.of("dev.twinwire.Connection", "dev.twinwire.Registration", "dev.twinwire.Failure");
    Path file = Files.createTempFile("twinwire-", ".jfr");
    cluster.own(() -> Files.delete(file));
    try (Recording recording = new Recording()) {
      expected.forEach(recording::enable);
      recording.start();
      Link link = cluster.link();
      link.transfer(cluster.arena().allocate(LARGE), link.b().node().allocate(LARGE), 1);
      link.a().abort().done();
      link.b().awaitClosed();
      recording.dump(file);
    }
    List<String> recorded =
        RecordingFile.readAllEvents(file).stream()
            .map(event -> event.getEventType().getName())
            .distinct()
            .toList();
    expected.forEach(name -> Check.that(recorded.contains(name), name + " is among " + recorded));
  }
}
