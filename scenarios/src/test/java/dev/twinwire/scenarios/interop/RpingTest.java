package dev.twinwire.scenarios.interop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.BackendProvider;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Both ends on loopback. The test against rdma-core's own program is scripts/interop-rping. */
class RpingTest {
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private final Backend tcp =
      ServiceLoader.load(BackendProvider.class).stream()
          .map(ServiceLoader.Provider::get)
          .filter(provider -> provider.name().equals("tcp"))
          .findFirst()
          .orElseThrow()
          .create();
  private final Rping rping = new Rping(tcp, null, PATIENCE);
  private final CompletableFuture<InetSocketAddress> listening = new CompletableFuture<>();

  @Test
  void theServerCountsTheClientsPings() throws Exception {
    Future<Long> served = inThread(() -> rping.serve(0, listening::complete));
    rping.ping(listening.get(20, TimeUnit.SECONDS), 70, 1000);
    assertThat(served.get()).isEqualTo(70);
  }

  @Test
  void theClientCatchesAServerThatEchoesNothing() throws Exception {
    Future<Advertisement> served =
        inThread(() -> {
          try (RpingLink link = new RpingLink(tcp, null, PATIENCE)) {
            link.acceptOne(0, listening::complete);
            link.send(link.receive());
            link.send(link.receive());
            return link.receiveOrEnd();
          }
        });
    assertThatThrownBy(() -> rping.ping(listening.get(20, TimeUnit.SECONDS), 1, 64))
        .hasMessage("ping 0 has wrong data at byte 0");
    assertThat(served.get()).isNull();
  }

  @Test
  void theServerCatchesAClientWithWrongData() throws Exception {
    Future<Long> served = inThread(() -> rping.serve(0, listening::complete));
    try (RpingLink link = new RpingLink(tcp, null, PATIENCE)) {
      RpingLink.Buffer source = link.allocate(64, Set.of(Access.REMOTE_READ));
      source.memory().copyFrom(MemorySegment.ofArray(PingData.of(0, 64)));
      source.memory().set(ValueLayout.JAVA_BYTE, 40, (byte) '!');
      link.connect(listening.get(20, TimeUnit.SECONDS));
      link.send(source.advertise());
      assertThat(link.receiveOrEnd()).isNull();
    }
    assertThatThrownBy(served::get).hasRootCauseMessage("ping 0 has wrong data at byte 40");
  }

  @Test
  void aServerWithoutAClientGivesUp() {
    assertThatThrownBy(() -> new Rping(tcp, null, Duration.ofMillis(20)).serve(0, _ -> {}))
        .hasMessageContaining("in vain for a client");
  }

  private static <T> Future<T> inThread(Supplier<T> body) {
    return CompletableFuture.supplyAsync(body, Thread.ofPlatform().daemon()::start);
  }
}
