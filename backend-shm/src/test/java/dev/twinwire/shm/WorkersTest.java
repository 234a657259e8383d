package dev.twinwire.shm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.RequestFailedException;
import dev.twinwire.Settings;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedWorker;
import dev.twinwire.Status;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import java.io.File;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The library over shared memory. */
@OnLinux
@Timeout(120)
class WorkersTest {
  /** It gives no peer up for its silence, so an end that it reports was noticed. */
  @AutoClose
  private final Twinwire twinwire =
      Twinwire.open(Settings.builder().backend("shm").peerTimeout(Duration.ofDays(1)).build());

  private final SharedWorker worker = twinwire.newSharedWorker();
  private Process child;

  @AfterEach
  void endTheChild() {
    if (child != null) {
      child.destroyForcibly();
    }
  }

  @Test
  void callReachesAnotherProcess() throws Exception {
    int port = startChild().getPort();
    List<String> log = new ArrayList<>();
    try (Twinwire twinwire = Twinwire.open(Settings.builder().backend("shm").build())) {
      // Another process has called listen(port) on a worker with the same setting.
      InetSocketAddress address = new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
      SharedEndpoint server = twinwire.newSharedWorker().connect(address);
      MemorySegment reply = server.call(1, Arena.ofAuto().allocateFrom("hello"));
      log.add(reply.getString(0));
    }
    assertThat(log).containsExactly("hello");
  }

  @Test
  void autoNeverChoosesIt() {
    try (Twinwire auto = Twinwire.open()) {
      assertThat(auto.backendName()).isNotEqualTo("shm");
    }
    assertThat(new ShmProvider().rank()).isZero();
  }

  @Test
  void aKilledPeerFailsItsRequestsAndLeavesNothing() throws Exception {
    InetSocketAddress address = startChild();
    List<String> before = mappings();
    SharedEndpoint endpoint = worker.connect(address);
    assertEchoes(endpoint, 3 << 20);
    CompletableFuture<?> pending = endpoint.receiveAsync(1, Arena.ofAuto().allocate(8));
    assertThatThrownBy(() -> worker.listen(address.getPort())).hasMessageContaining("in use");

    child.destroyForcibly().waitFor();

    assertThatThrownBy(pending::join)
        .cause()
        .isInstanceOfSatisfying(
            RequestFailedException.class,
            e -> assertThat(e.status()).isEqualTo(Status.PEER_FAILED));
    await().until(() -> mappings().equals(before));
    assertThatThrownBy(() -> worker.connect(address)).hasMessageContaining("nobody listens");
    assertThat(worker.listen(address.getPort()).address()).isEqualTo(address);
  }

  @Test
  void memoryThatCannotBeHadIsAClearError() throws Exception {
    String port = Integer.toString(worker.listen(0).address().getPort());
    child = Echo.start(List.of("sh", "-c", "ulimit -f 64 && exec \"$@\"", "sh"), port);

    assertThat(new String(child.getInputStream().readAllBytes(), StandardCharsets.UTF_8))
        .contains("cannot size shared memory", "raise 'ulimit -f'");
    assertThat(child.waitFor()).isOne();
  }

  @Test
  void garbageInARingCostsOneConnection() throws Exception {
    InetSocketAddress address = startChild();
    // Garbage can also make a connection silent, and then it ends by the usual time-out.
    Settings settings =
        Settings.builder().backend("shm").peerTimeout(Duration.ofSeconds(3)).build();
    try (Twinwire impatient = Twinwire.open(settings)) {
      // A bare worker unmaps nothing while this thread scribbles.
      Worker bare = impatient.newWorker();
      Endpoint bystander = bare.connect(address);
      assertThat(call(bare, bystander)).isEqualTo(Status.DONE);
      List<Long> before = rings();
      for (int seed = 0; seed < 100; seed++) {
        Endpoint victim = bare.connect(address);
        assertThat(call(bare, victim)).isEqualTo(Status.DONE);
        List<Long> added = rings().stream().filter(each -> !before.contains(each)).toList();
        assertThat(added).hasSize(1);

        spoil(added.getFirst(), new SplittableRandom(seed));

        // A reply may replace some of it before it is read.
        for (int i = 0; i < Ring.SLOTS && victim.state() == Endpoint.State.OPEN; i++) {
          assertThat(call(bare, victim)).isIn(Status.DONE, Status.PEER_FAILED);
        }
        assertThat(victim.state()).as("seed %d", seed).isNotEqualTo(Endpoint.State.OPEN);
        assertThat(call(bare, bystander)).as("seed %d", seed).isEqualTo(Status.DONE);
        await()
            .pollInSameThread()
            .pollInterval(Duration.ofMillis(1))
            .until(() -> bare.progress() == 0 && rings().equals(before));
      }
    }
  }

  @Test
  void manyConnectionsWorkAtOnceAndLeaveNothing() throws Exception {
    InetSocketAddress address = startChild();
    worker.connect(address).close();
    await().until(() -> rings().isEmpty());
    List<String> mappings = mappings();
    int descriptors = new File("/proc/self/fd").list().length;

    try (SharedWorker crowd = twinwire.newSharedWorker()) {
      MemorySegment body = noise(20_000);
      List<CompletableFuture<MemorySegment>> replies = new ArrayList<>();
      for (int i = 0; i < BulkBudget.AREAS + 44; i++) {
        replies.add(crowd.connect(address).callAsync(Echo.HANDLER, body));
      }
      assertThat(replies)
          .allSatisfy(reply -> assertThat(reply.join().mismatch(body)).isEqualTo(-1));
    }

    assertThat(mappings()).isEqualTo(mappings);
    assertThat(new File("/proc/self/fd").list()).hasSizeLessThanOrEqualTo(descriptors);
  }

  private InetSocketAddress startChild() throws IOException {
    child = Echo.start(List.of());
    int port = Integer.parseInt(child.inputReader().readLine());
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
  }

  private static void assertEchoes(SharedEndpoint endpoint, int length) throws Exception {
    MemorySegment body = noise(length);
    assertThat(endpoint.call(Echo.HANDLER, body).mismatch(body)).isEqualTo(-1);
  }

  private static MemorySegment noise(int length) {
    byte[] bytes = new byte[length];
    new SplittableRandom(length).nextBytes(bytes);
    return Arena.ofAuto().allocateFrom(JAVA_BYTE, bytes);
  }

  private static Status call(Worker bare, Endpoint endpoint) {
    return bare.await(endpoint.call(Echo.HANDLER, noise(100), Completion.IGNORE)).status();
  }

  /**
   * Fills the slots towards the client with noise; or with sound headers in front of noise, or of a
   * frame's type and noise. Some seeds spoil the counts and tickets too.
   */
  @SuppressWarnings("restricted")
  private static void spoil(long address, SplittableRandom random) {
    MemorySegment memory = MemorySegment.ofAddress(address).reinterpret(Ring.FILE_BYTES);
    for (int at = random.nextInt(4) == 0 ? 0 : 512; at < 512; at += Long.BYTES) {
      memory.set(JAVA_LONG, at, random.nextLong());
    }
    int kind = random.nextInt(3);
    for (int slot = 0; slot < Ring.SLOTS; slot++) {
      int start = Ring.TO_CLIENT.slotOf(slot);
      for (int at = Ring.HEADER_BYTES; at < Ring.SLOT_BYTES; at += Long.BYTES) {
        memory.set(JAVA_LONG, start + at, random.nextLong());
      }
      if (kind == 2) {
        memory.set(JAVA_INT, start + Ring.HEADER_BYTES, 1 + random.nextInt(15));
      }
      long sound = Ring.header(1, 1 + random.nextInt(Ring.INLINE_BYTES), 0);
      memory.set(JAVA_LONG, start, kind == 0 ? random.nextLong() : sound);
    }
  }

  private static List<String> mappings() throws IOException {
    return Files.readAllLines(Path.of("/proc/self/maps")).stream()
        .filter(line -> line.contains("memfd:twinwire"))
        .toList();
  }

  /** Returns the addresses of this process's connections. */
  private static List<Long> rings() throws IOException {
    return mappings().stream()
        .map(line -> line.split("[- ]"))
        .filter(
            range -> Long.parseLong(range[1], 16) - Long.parseLong(range[0], 16) == Ring.FILE_BYTES)
        .map(range -> Long.parseLong(range[0], 16))
        .toList();
  }
}
