package dev.twinwire;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InsightTest {
  @Test
  void theDumpSaysWhatEachRequestWaitsFor() {
    try (Pair pair = new Pair()) {
      long send =
          pair.toRight.send(0xA, MemorySegment.ofArray(new byte[100_000]), Completion.IGNORE);
      pair.left.receive(0xB0, 0xF0, MemorySegment.ofArray(new byte[8]), 0, 8, Completion.IGNORE);
      pair.toRight.flush(Completion.IGNORE);

      assertThat(pair.left.describePending().lines())
          .satisfiesExactlyInAnyOrder(
              line ->
                  assertThat(line)
                      .contains(
                          "send",
                          "tag 0xa of 100000 bytes on endpoint 1",
                          "waits for the peer to receive it"),
              line ->
                  assertThat(line)
                      .contains("receive", "tag 0xb0 mask 0xf0", "waits for a matching message"),
              line -> assertThat(line).contains("flush", "waits for earlier requests"));
      pair.left.cancel(send);
    }
  }

  @Test
  void statisticsCountWhatWaitsAndNameEveryCounterAfterItsMethod() throws Exception {
    try (Pair pair = new Pair()) {
      pair.toRight.send(1, MemorySegment.ofArray(new byte[300]), Completion.IGNORE);
      pair.until(() -> pair.right.peek(1, Inbox.EXACT) != null);
      Statistics statistics = pair.right.statistics();

      assertThat(statistics.unexpectedMessages()).isEqualTo(1);
      assertThat(statistics.unexpectedBytes()).isEqualTo(300);
      assertThat(statistics.toMap()).hasSize(Statistics.class.getMethods().length - 2);
      for (var counter : statistics.toMap().entrySet()) {
        assertThat(Statistics.class.getMethod(counter.getKey()).invoke(statistics))
            .isEqualTo(counter.getValue());
      }
    }
  }

  @Test
  void theFlightRecorderSeesConnectionsRegistrationsAndFailures(@TempDir Path folder)
      throws IOException {
    Path file = folder.resolve("run.jfr");
    try (Recording recording = new Recording()) {
      recording.start();
      try (Pair pair = new Pair()) {
        pair.toLeft.abort(Completion.IGNORE);
        pair.until(() -> pair.toRight.state() == Endpoint.State.CLOSED);
      }
      recording.dump(file);
    }
    assertThat(RecordingFile.readAllEvents(file).stream().map(InsightTest::summary))
        .contains(
            "dev.twinwire.Connection opened",
            "dev.twinwire.Connection closed",
            "dev.twinwire.Registration registered",
            "dev.twinwire.Registration deregistered",
            "dev.twinwire.Failure peer-failed");
  }

  private static String summary(RecordedEvent event) {
    return event.getEventType().getName()
        + " "
        + event.getString(event.hasField("change") ? "change" : "status");
  }
}
