package dev.twinwire.docs;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.twinwire.Buffer;
import dev.twinwire.RequestFailedException;
import dev.twinwire.Settings;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedListener;
import dev.twinwire.SharedMessage;
import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The examples of the thread-safe front that the README, docs/threads.md and docs/calls.md show.
 */
class ThreadsExamplesTest {
  private static final int GET = 1;
  private static final int NOT_FOUND = 404;

  @Test
  void firstExchangePrintsBothMessages() throws InterruptedException {
    PrintStream console = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, StandardCharsets.UTF_8));
    try {
      firstExchange();
    } finally {
      System.setOut(console);
    }
    assertThat(printed.toString(StandardCharsets.UTF_8).lines())
        .containsExactly("server got ping", "client got pong");
  }

  private static void firstExchange() throws InterruptedException {
    // doc:begin first-exchange
    Settings settings = Settings.builder().backend("best").build(); // shared memory, RDMA or TCP
    try (Twinwire twinwire = Twinwire.open(settings);
        Arena arena = Arena.ofConfined()) {
      SharedWorker server = twinwire.newSharedWorker();
      SharedWorker client = twinwire.newSharedWorker();
      SharedListener listener = server.listen(0);
      MemorySegment inbox = arena.allocate(64);

      SharedEndpoint toServer = client.connect(listener.address());
      toServer.send(/* tag= */ 1, arena.allocateFrom("ping"));

      SharedMessage ping = server.receive(1, inbox);
      System.out.println("server got " + inbox.getString(0));
      ping.endpoint().send(2, arena.allocateFrom("pong"));

      toServer.withTimeout(Duration.ofSeconds(5)).receive(2, inbox);
      System.out.println("client got " + inbox.getString(0));
    } // Closes both workers, and throws if anything leaked.
    // doc:end
  }

  @Test
  void handlerAnswersOverlappingCalls() throws InterruptedException {
    try (Twinwire twinwire = Twinwire.open()) {
      SharedWorker server = twinwire.newSharedWorker();
      SharedEndpoint endpoint = twinwire.newSharedWorker().connect(server.listen(0).address());
      // doc:begin shared-calls
      server.handleBlocking(1, call -> call.reply(square(call.body())));

      SharedEndpoint hasty = endpoint.withTimeout(Duration.ofSeconds(5));
      CompletableFuture<MemorySegment> nine = hasty.callAsync(1, number(3));
      CompletableFuture<MemorySegment> sixteen = hasty.callAsync(1, number(4));
      long sum = nine.thenCombine(sixteen, (a, b) -> value(a) + value(b)).join();
      // doc:end
      assertThat(sum).isEqualTo(25);
    }
  }

  @Test
  void serviceAnswersIntoTheCallersMemoryOrWithItsOwnCode(@TempDir Path folder) throws Exception {
    Files.writeString(folder.resolve("7"), "seven");
    try (Twinwire twinwire = Twinwire.open()) {
      SharedWorker server = twinwire.newSharedWorker();
      SharedWorker client = twinwire.newSharedWorker();
      SharedEndpoint endpoint = client.connect(server.listen(0).address());
      // doc:begin service
      server.handleBlocking(
          GET,
          call -> {
            Path file = folder.resolve(Long.toString(value(call.body())));
            if (Files.exists(file)) {
              call.reply(MemorySegment.ofArray(Files.readAllBytes(file)));
            } else {
              call.fail(NOT_FOUND, "no such block");
            }
          });

      try (Buffer buffer = client.allocate(1 << 20)) {
        MemorySegment block = endpoint.call(GET, number(7), buffer.segment());
        assertThat(block.byteSize()).isEqualTo(5);

        RequestFailedException missing =
            assertThrows(
                RequestFailedException.class,
                () -> endpoint.call(GET, number(8), buffer.segment()));
        assertThat(missing.errorCode()).isEqualTo(NOT_FOUND);
      }
      // doc:end
    }
  }

  @Test
  void reconnectingEndpointCalls() throws InterruptedException {
    try (Twinwire twinwire = Twinwire.open()) {
      SharedWorker server = twinwire.newSharedWorker();
      SharedWorker client = twinwire.newSharedWorker();
      server.handle(1, call -> call.reply(square(call.body())));
      String host = server.address().getHostAddress();
      int port = server.listen(0).address().getPort();
      // doc:begin reconnecting
      SharedEndpoint endpoint = client.reconnecting(host, port);
      MemorySegment reply;
      try {
        reply = endpoint.call(1, number(3));
      } catch (RequestFailedException e) {
        if (!e.isSafeToRetry()) {
          throw e; // The handler may have run.
        }
        reply = endpoint.call(1, number(3));
      }
      // doc:end
      assertThat(value(reply)).isEqualTo(9);
    }
  }

  private static MemorySegment square(MemorySegment body) {
    return number(value(body) * value(body));
  }

  private static MemorySegment number(long value) {
    return MemorySegment.ofArray(new long[] {value});
  }

  private static long value(MemorySegment body) {
    return body.get(JAVA_LONG.withByteAlignment(1), 0);
  }
}
