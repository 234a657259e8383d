package dev.twinwire;

import static dev.twinwire.Crowd.body;
import static dev.twinwire.Crowd.call;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Host;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Bodies to keep come from another thread, which the collector may hold up for as long as it likes.
 */
class KeptMemoryTest {
  private final Queue<Runnable> offloaded = new ArrayDeque<>();
  private final Crowd crowd = new Crowd(Settings.builder(), this::withStuckHelpers);

  @AfterEach
  void close() {
    crowd.close();
  }

  @Test
  void otherWorkGoesOnWhileABodyWaitsForItsMemory() {
    crowd.server.handle(1, call -> call.reply(call.body()));
    crowd.server.handleLent(2, call -> call.reply(call.body()));
    Endpoint client = crowd.client();
    List<Pair.Slot> kept = List.of(call(client, 1, 8), call(client, 1, 1 << 20));
    Pair.Slot lent = call(crowd.client(), 2, 1 << 20);
    crowd.run(Duration.ofSeconds(30));
    assertThat(lent.result.status()).isEqualTo(Status.DONE);
    assertThat(kept).allMatch(slot -> slot.result == null);
    assertThat(crowd.server.describePending()).contains("wait for memory");

    letHelpersRun();

    assertThat(kept).extracting(slot -> slot.result.length()).containsExactly(8L, 1L << 20);
  }

  @Test
  void eagerRepliesStopComingWhileTheyWaitAndThenEndInOrder() {
    Endpoint peer = connectToEcho(new ArrayList<>());
    List<Long> ended = new ArrayList<>();
    LongStream.range(0, 500)
        .forEach(
            i -> peer.call(1, body((int) i * 8), done -> ended.add(done.orThrow().length() / 8)));
    crowd.settle();
    assertThat(crowd.server.statistics().messagesReceived()).isLessThan(250);

    letHelpersRun();

    assertThat(ended).isEqualTo(LongStream.range(0, 500).boxed().toList());
  }

  @Test
  void replyThatHadArrivedOutlivesItsConnection() {
    List<Endpoint> accepted = new ArrayList<>();
    Pair.Slot call = call(connectToEcho(accepted), 1, 8);
    crowd.settle();
    accepted.getFirst().close();
    crowd.run(Duration.ofMillis(500));

    letHelpersRun();

    assertThat(call.result.status()).isEqualTo(Status.DONE);
  }

  private Endpoint connectToEcho(List<Endpoint> accepted) {
    Worker echo = crowd.worker(Settings.builder());
    echo.handle(1, call -> call.reply(call.body()));
    return crowd.server.connect(
        echo.listen(0, incoming -> accepted.add(incoming.accept())).address());
  }

  private void letHelpersRun() {
    while (!offloaded.isEmpty()) {
      offloaded.remove().run();
      crowd.run(Duration.ofMillis(20));
    }
    crowd.settle();
  }

  private Backend withStuckHelpers(Backend backend) {
    Host host =
        replacing(Host.class, backend.host(), "offload", work -> offloaded.add((Runnable) work[0]));
    return replacing(Backend.class, backend, "host", _ -> host);
  }

  private static <T> T replacing(
      Class<T> type, T real, String name, Function<Object[], Object> replacement) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (_, method, arguments) ->
                method.getName().equals(name)
                    ? replacement.apply(arguments)
                    : method.invoke(real, arguments)));
  }
}
