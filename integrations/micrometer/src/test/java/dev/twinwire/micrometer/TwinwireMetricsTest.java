package dev.twinwire.micrometer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.twinwire.RequestFailedException;
import dev.twinwire.Settings;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedIncoming;
import dev.twinwire.SharedWorker;
import dev.twinwire.Status;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import io.micrometer.core.instrument.Tag;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Field;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TwinwireMetricsTest {
  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Twinwire twinwire = Twinwire.open(Settings.builder().backend("best").build());
  private final SharedWorker worker = twinwire.newSharedWorker();

  @AfterEach
  void close() {
    twinwire.close();
  }

  @Test
  void aScrapeShowsTheTraffic() throws Exception {
    SharedWorker server = twinwire.newSharedWorker();
    server.handle(1, call -> call.reply(call.body().asSlice(0, 10)));
    server.handle(2, _ -> {});
    SharedEndpoint store = worker.connect(server.listen(0, SharedIncoming::accept).address());
    // doc:begin micrometer
    TwinwireMetrics.of(worker, "orders").bindTo(registry);
    TwinwireMetrics ofStore = TwinwireMetrics.of(store, "store", Tag.of("path", store.path()));
    ofStore.bindTo(registry); // Close it when the endpoint has gone.
    // doc:end
    TwinwireMetrics.of(server, "server").bindTo(registry);
    // Nothing but the registry holds two of the three.
    System.gc();

    MemorySegment body = MemorySegment.ofArray(new byte[100]);
    store.call(1, body);
    assertThatThrownBy(() -> store.call(3, body)).isInstanceOf(RequestFailedException.class);
    var _ = store.callAsync(2, body);
    await()
        .untilAsserted(() ->
            assertThat(scrape())
                .contains(
                    "# TYPE twinwire_sent_bytes_total counter",
                    "# TYPE twinwire_calls_open gauge",
                    "twinwire_sent_bytes_total{worker=\"orders\"} 300.0",
                    "twinwire_received_bytes_total{worker=\"server\"} 300.0",
                    "twinwire_failures_total{status=\"refused\",worker=\"orders\"} 1.0",
                    "twinwire_failures_total{status=\"timed-out\",worker=\"orders\"} 0.0",
                    "twinwire_calls_pending{worker=\"orders\"} 1.0",
                    "twinwire_calls_open{worker=\"server\"} 1.0",
                    "twinwire_endpoint_messages_sent_total{endpoint=\"store\",path=\"tcp\"} 3.0",
                    "twinwire_endpoint_failures_total{endpoint=\"store\",path=\"tcp\",status=\"refused\"} 1.0"));

    store.abort();
    ofStore.close();
    assertThat(scrape())
        .noneMatch(line -> line.startsWith("twinwire_endpoint_"))
        .contains("twinwire_endpoints{worker=\"orders\"} 0.0");
  }

  @Test
  void everyStatisticAndEveryStatusHasAMeter() throws Exception {
    assertThat(Stream.concat(Metric.ALL.stream().map(Metric::statistic), Stream.of("failures")))
        .containsExactlyInAnyOrderElementsOf(worker.statistics().toMap().keySet());
    TwinwireMetrics.of(worker, "w").bindTo(registry);
    for (Field constant : Status.class.getFields()) {
      Status status = (Status) constant.get(null);
      assertThat(registry.find("twinwire.failures").tag("status", status.name()).meters())
          .hasSize(status.equals(Status.DONE) ? 0 : 1);
    }
  }

  @Test
  void aBareWorkerIsScrapedFromAnotherThreadAndAfterItsClose() {
    try (Worker bare = twinwire.newWorker()) {
      TwinwireMetrics.of(bare, "a \"bare\"\none").bindTo(registry);
      try (var _ = bare.allocate(1)) {
        assertThat(CompletableFuture.supplyAsync(this::scrape).join())
            .contains("twinwire_buffers_live{worker=\"a \\\"bare\\\"\\none\"} 1.0");
      }
    }
    assertThat(scrape())
        .contains("twinwire_memory_pinned_bytes{worker=\"a \\\"bare\\\"\\none\"} 0.0");
  }

  @Test
  void aNameIsRefusedWhileAnotherHasIt() {
    TwinwireMetrics first = TwinwireMetrics.of(worker, "w");
    TwinwireMetrics second = TwinwireMetrics.of(twinwire.newSharedWorker(), "w");
    first.bindTo(registry);
    first.bindTo(registry);
    assertThatThrownBy(() -> second.bindTo(registry)).hasMessageContaining("choose another name");
    first.close();
    second.bindTo(registry);
    assertThat(scrape()).contains("twinwire_endpoints{worker=\"w\"} 0.0");
  }

  private List<String> scrape() {
    return registry.scrape().lines().toList();
  }
}
