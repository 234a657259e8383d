package dev.twinwire.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.SharedCallHandler;
import dev.twinwire.SharedWorker;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the kit says of a run: whether it replays, which threads spoil it, and its timeline. */
class ReportsTest {
  private static final String MARKUP = "<script>alert(\"x\")</script>";

  static final class Sample {
    static final AtomicInteger RUNS = new AtomicInteger();

    private static void callThrough(Cluster cluster, Function<Node, Executor> executor)
        throws InterruptedException {
      Node server = cluster.addNode("server");
      SharedWorker worker = server.twinwire().newSharedWorker();
      SharedCallHandler handler =
          call -> executor.apply(server).execute(() -> call.reply(call.body()));
      worker.handle(1, handler);
      SharedWorker client = cluster.addNode("client").twinwire().newSharedWorker();
      client.connect(worker.listen(0).address()).call(1, MemorySegment.ofArray(new byte[1]));
    }

    /** Joins the thread, so that the reply is there however slow this machine is. */
    private static void onAVirtualThread(Runnable task) {
      try {
        Thread.startVirtualThread(task).join();
      } catch (InterruptedException e) {
        throw new AssertionError(e);
      }
    }

    @ClusterTest(seeds = 3)
    void repliesFromItsOwnThread(Cluster cluster) throws InterruptedException {
      callThrough(cluster, _ -> Sample::onAVirtualThread);
    }

    @ClusterTest(failOnForeignThreads = true)
    void failsOnItsOwnThread(Cluster cluster) throws InterruptedException {
      repliesFromItsOwnThread(cluster);
    }

    @ClusterTest(seeds = 3, failOnForeignThreads = true)
    void repliesFromTheLibrarysExecutor(Cluster cluster) throws InterruptedException {
      callThrough(cluster, server -> server.twinwire().executor());
    }

    @ClusterTest(seeds = 3, faults = Fault.KILL)
    void hasNothingToKill(Cluster cluster) throws InterruptedException {
      repliesFromTheLibrarysExecutor(cluster);
    }

    @ClusterTest
    void failsOnlyTheFirstTime(Cluster cluster) {
      assertThat(RUNS.getAndIncrement()).isPositive();
    }

    @ClusterTest(faults = Fault.ALL)
    void writesMarkup(Cluster cluster) {
      cluster.addNode("<b>node").note(MARKUP);
      cluster.note("half a pair: \ud83d");
      throw new AssertionError("<img src=x>");
    }
  }

  static class Outer {
    static final AtomicInteger OPEN = new AtomicInteger();
    final List<String> steps = new ArrayList<>();

    @TempDir Path folder;

    @BeforeEach
    void open(Cluster cluster, TestInfo test) {
      OPEN.incrementAndGet();
      steps.add(cluster.addNode(test.getDisplayName()).name());
    }

    @AfterEach
    void close() {
      OPEN.decrementAndGet();
    }

    @Nested
    class Inner {
      @ClusterTest
      void failsWithItsState(Cluster cluster) {
        cluster.note(steps + " " + Files.isDirectory(folder) + " " + OPEN);
        throw new IllegalStateException();
      }
    }
  }

  @Test
  void foreignThreadIsAWarningWithItsStackOncePerTest() {
    Runs result = Runs.of(Sample.class, "repliesFromItsOwnThread");
    assertThat(result.passed()).isEqualTo(3);
    assertThat(result.warnings())
        .singleElement()
        .asString()
        .contains("VirtualThread", "does not own", "FrontCall.reply", "Sample.lambda$callThrough");
  }

  @ParameterizedTest
  @ValueSource(strings = {"failsOnItsOwnThread", "repliesFromItsOwnThread"})
  void foreignThreadIsAFailureOnRequest(String method) {
    String setting = "failOnForeignThreads=" + method.startsWith("replies");
    assertThat(Runs.of(Sample.class, method, setting).failure())
        .hasMessageContainingAll("does not own", "FrontCall.reply", "not replay");
  }

  @Test
  void libraryExecutorIsNotForeign() {
    Runs result = Runs.of(Sample.class, "repliesFromTheLibrarysExecutor");
    assertThat(result.passed()).isEqualTo(3);
    assertThat(result.warnings()).isEmpty();
  }

  @Test
  void faultsThatNeverStrikeAreAWarning() {
    assertThat(Runs.of(Sample.class, "hasNothingToKill").warnings())
        .singleElement()
        .asString()
        .contains("no fault struck");
  }

  @Test
  void failureThatDoesNotRepeatSaysSo() {
    Sample.RUNS.set(0);
    assertThat(Runs.of(Sample.class, "failsOnlyTheFirstTime").failure())
        .hasMessageContaining("It does not replay: a second run passed");
  }

  @Test
  void rerunGetsANewInstanceWithItsSetUpAndTearDown() {
    assertThat(Runs.of(Outer.Inner.class, "failsWithItsState").failure())
        .hasMessageContaining("It replays")
        .hasCauseInstanceOf(IllegalStateException.class);
    assertThat(Outer.OPEN).hasValue(0);
  }

  @Test
  void usersTextStaysTextInTheTimeline(@TempDir Path folder) throws IOException {
    Runs result = Runs.of(Sample.class, "writesMarkup", "reports=" + folder);
    assertThat(result.failure()).hasMessageContainingAll("without any fault", "faults=none");
    Path page = Path.of(result.reported("Timeline: (.*)"));
    assertThat(page).hasParent(folder);
    assertThat(Files.readString(page))
        .contains("&lt;script&gt;alert(&quot;x&quot;)", "node &lt;b&gt;node", "&lt;img src=x&gt;")
        .contains("half a pair")
        .doesNotContain(MARKUP, "<img", "<b>node");
  }

  @Test
  void folderThatCannotBeWrittenDoesNotHideTheFailure(@TempDir Path folder) throws IOException {
    Path file = Files.createFile(folder.resolve("file"));
    assertThat(Runs.of(Sample.class, "writesMarkup", "reports=" + file).failure())
        .hasMessageContainingAll("<img src=x>", "could not be written");
  }
}
