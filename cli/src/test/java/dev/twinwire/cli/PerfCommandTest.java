package dev.twinwire.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.awaitility.Awaitility.await;

import dev.twinwire.Settings;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedListener;
import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PerfCommandTest {
  private static Run perf(String arguments) {
    return Run.of(("perf " + arguments).split(" "));
  }

  private static double number(Map<String, Object> json, String key) {
    return ((Number) json.get(key)).doubleValue();
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "sim, latency, 8, pool", "sim, rate, 0, pool", "sim, bandwidth, 100001, heap",
    "tcp, latency, 70003, arena", "tcp, rate, 13, direct", "tcp, bandwidth, 300000, pool",
    "shm, latency, 70003, arena", "shm, rate, 13, direct", "shm, bandwidth, 300000, pool"
  })
  void reportsFiguresThatAgreeWithEachOther(String backend, String test, int size, String memory)
      throws IOException {
    Run run =
        perf(
            "%s --backend %s --size %s --memory %s --iterations 21 --window 4 --warmup 0 --verify --json"
                .formatted(test, backend, size, memory));

    assertThat(run.status()).as(run.err()).isZero();
    Map<String, Object> json = run.json();
    assertThat(json)
        .containsEntry("iterations", 21)
        .containsEntry("size", size)
        .containsEntry("verified", true)
        .containsEntry("clock", backend.equals("sim") ? "virtual" : "real")
        .containsKey("heap_bytes_per_op");
    double rate = number(json, "messages_per_s");
    assertThat(rate * number(json, "seconds"))
        .isCloseTo(test.equals("latency") ? 42 : 21, withinPercentage(0.001));
    assertThat(number(json, "mib_per_s"))
        .isCloseTo(rate * size / (1 << 20), withinPercentage(0.001));
    assertThat(number(json, "p50_us")).isPositive().isLessThanOrEqualTo(number(json, "p99_us"));
  }

  @ParameterizedTest
  @CsvSource({
    "sim, lent, 100, pool", "sim, blocking, 70003, heap", "sim, kept, 0, pool",
    "tcp, lent, 300000, pool", "tcp, blocking, 5, arena", "tcp, kept, 65536, direct"
  })
  void callsCountAsTwoMessagesAndOneReply(String backend, String form, int size, String memory)
      throws IOException {
    Run run =
        perf(
            "call --backend %s --form %s --size %s --memory %s --iterations 21 --callers 4 --warmup 0 --verify --json"
                .formatted(backend, form, size, memory));

    assertThat(run.status()).as(run.err()).isZero();
    Map<String, Object> json = run.json();
    assertThat(json).containsEntry("callers", 4).containsEntry("form", form);
    double rate = number(json, "calls_per_s");
    assertThat(rate * number(json, "seconds")).isCloseTo(21, withinPercentage(0.001));
    assertThat(number(json, "messages_per_s")).isCloseTo(2 * rate, withinPercentage(0.001));
    assertThat(number(json, "mib_per_s"))
        .isCloseTo(rate * size / (1 << 20), withinPercentage(0.001));
  }

  @Test
  void aCallServerRefusesOtherTestsAndReportsWhatItsClientMeasured() throws IOException {
    int port = freePort();
    CompletableFuture<Run> server =
        CompletableFuture.supplyAsync(() -> perf("call --backend tcp --listen " + port));
    String rest = " --backend tcp --warmup 10ms --time 10ms --connect 127.0.0.1:" + port;

    Run other = perf("rate" + rest);
    Run client = perf("call --size 64k --callers 3" + rest);

    assertThat(other.status()).isEqualTo(Exit.FAILED);
    assertThat(other.err()).contains("at both ends");
    assertThat(client.status()).as(client.err()).isZero();
    assertThat(client.out()).contains("gets of 65,536 bytes", "3 callers");
    assertThat(server.join().out()).isEqualTo(client.out());
  }

  @Test
  void withoutCoalescingEveryMessageIsAWorkRequest() throws IOException {
    assertThat(number(perf("rate --iterations 500 --json").json(), "work_requests"))
        .isLessThan(100);
    assertThat(number(perf("rate --iterations 500 --json --no-coalescing").json(), "work_requests"))
        .isGreaterThanOrEqualTo(500);
  }

  @Test
  void saysThatSimulatedTimeIsNotReal() {
    assertThat(perf("latency").out())
        .contains("200 round trips of 8 bytes", "p99", "virtual times");
  }

  @Test
  void theClientDecidesAndBothEndsReportTheSame() throws IOException {
    int port = freePort();
    CompletableFuture<Run> server =
        CompletableFuture.supplyAsync(() -> perf("latency --backend tcp --json --listen " + port));

    Run client =
        perf(
            "rate --size 1k --backend tcp --json --warmup 10ms --time 10ms --sleep --connect 127.0.0.1:"
                + port);

    assertThat(client.status()).as(client.err()).isZero();
    assertThat(client.json()).containsEntry("test", "rate").containsEntry("size", 1024);
    assertThat(server.join().out()).isEqualTo(client.out());
    assertThat(server.join().err()).contains("listening on 127.0.0.1:" + port);
  }

  @Test
  void failsWhenNobodyListens() throws IOException {
    Run run = perf("latency --backend tcp --timeout 0 --connect 127.0.0.1:" + freePort());

    assertThat(run.status()).isEqualTo(Exit.FAILED);
    assertThat(run.err()).contains("nobody listens").hasLineCount(1);
  }

  @Test
  void failsWhenTheServerNeverShakesHands() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Run run =
          perf("latency --backend tcp --timeout 1s --connect 127.0.0.1:" + silent.getLocalPort());

      assertThat(run.status()).isEqualTo(Exit.FAILED);
      assertThat(run.err()).contains("did not answer the handshake").hasLineCount(1);
    }
  }

  @Test
  void takesSeveralBackendsButNoUnknownOneAmongThem() {
    assertThat(perf("latency --backend best --time 10ms --warmup 10ms").status())
        .isEqualTo(Exit.OK);
    assertThat(perf("latency --backend tcp,smh").status()).isEqualTo(Exit.USAGE);
    assertThat(perf("latency --backend tcp,sim").status()).isEqualTo(Exit.USAGE);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void failsWhenTheServerFallsSilent(boolean withinARound) {
    try (Twinwire context = Twinwire.open(Settings.builder().backend("tcp").build());
        SharedWorker silent = context.newSharedWorker()) {
      SharedListener listener =
          silent.listen(
              0,
              incoming -> {
                SharedEndpoint client = incoming.accept();
                if (withinARound) {
                  // The words that say that it is ready.
                  var _ = client.sendAsync(2, MemorySegment.ofArray(new long[16]));
                }
              });
      Run run =
          perf(
              "latency --backend tcp --timeout 1s --connect 127.0.0.1:"
                  + listener.address().getPort());

      assertThat(run.status()).isEqualTo(Exit.FAILED);
      assertThat(run.err()).contains("has not answered for 3 s").hasLineCount(1);
    }
  }

  @Test
  void theServerGivesUpOnASilentClient() throws IOException {
    InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), freePort());
    CompletableFuture<Run> server =
        CompletableFuture.supplyAsync(
            () -> perf("latency --backend tcp --timeout 1s --listen " + address.getPort()));
    byte[] plan = "twinwire-perf-1 LATENCY 8 1 POOL false true".getBytes(StandardCharsets.US_ASCII);
    try (Twinwire context = Twinwire.open(Settings.builder().backend("tcp").build());
        SharedWorker silent = context.newSharedWorker()) {
      await().ignoreExceptions().until(() -> silent.connect(address, plan), Objects::nonNull);

      assertThat(server.join().status()).isEqualTo(Exit.FAILED);
      assertThat(server.join().err()).contains("has not answered for 3 s");
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void repeatRefusesAnEndlessLine() throws Exception {
    Run run =
        Run.of(
            Run.process("perf latency --backend tcp --warmup 0 --iterations 1 --repeat".split(" "))
                .redirectInput(new File("/dev/zero")));

    assertThat(run.status()).isEqualTo(Exit.USAGE);
    assertThat(run.err()).contains("a line of more than").hasLineCount(1);
  }

  @ParameterizedTest
  @CsvSource({
    "speed, TEST",
    "rate --size 2GiB, --size",
    "rate --iterations 0, --iterations",
    "rate --window 0, --window",
    "rate --callers 2, for call",
    "call --callers 0, --callers",
    "call --window 2, --callers",
    "call --size 1GiB --callers 3, 2 GiB",
    "rate --time 1s --iterations 5, not both",
    "rate --memory gpu, --memory",
    "rate --listen, simulated",
    "rate --backend tcp --listen 70000, port",
    "rate --backend tcp --listen --connect 127.0.0.1:1, not both",
    "bandwidth --verify --window 4096, 2 GiB"
  })
  void badUsageNamesTheMistake(String arguments, String hint) {
    Run run = perf(arguments);

    assertThat(run.status()).isEqualTo(Exit.USAGE);
    assertThat(run.err()).contains(hint);
    assertThat(run.out()).isEmpty();
  }
}
