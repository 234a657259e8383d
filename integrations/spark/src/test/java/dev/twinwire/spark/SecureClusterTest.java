package dev.twinwire.spark;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.List;
import java.util.Map;
import org.apache.spark.ExecutorAllocationClient;
import org.apache.spark.executor.ShuffleReadMetrics;
import org.apache.spark.scheduler.ExecutorDecommissionInfo;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import scala.Option;

/** Executors that come and go, with a secret and encryption, over TCP, and the jar as --jars. */
class SecureClusterTest {
  private static Map<Jobs, List<?>> stock;
  private static Cluster cluster;

  @BeforeAll
  static void start() {
    stock = Stock.results();
    cluster =
        Cluster.start(
            Jobs.TASKS / 2,
            Map.ofEntries(
                entry("spark.shuffle.manager", Cluster.MANAGER),
                entry("spark.jars", Cluster.JAR.toString()),
                entry("spark.executor.extraClassPath", Cluster.TEST_CLASSES),
                entry("spark.twinwire.backend", "tcp"),
                entry("spark.twinwire.pinLimitBytes", "8m"),
                entry("spark.authenticate", "true"),
                entry("spark.authenticate.secret", "open sesame"),
                entry("spark.network.crypto.enabled", "true"),
                entry("spark.io.encryption.enabled", "true"),
                entry("spark.dynamicAllocation.enabled", "true"),
                entry("spark.dynamicAllocation.minExecutors", "2"),
                entry("spark.dynamicAllocation.shuffleTracking.enabled", "true"),
                entry("spark.decommission.enabled", "true"),
                entry("spark.storage.decommission.replicationReattemptInterval", "100ms"),
                entry("spark.storage.decommission.enabled", "true")));
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  void resultsEqualStockSparks() throws Exception {
    String executor = cluster.awaitExecutors().getFirst();

    TaskLog<List<?>> log = TaskLog.of(cluster, () -> Jobs.JOIN.run(cluster));

    assertThat(log.result()).isEqualTo(stock.get(Jobs.JOIN));
    assertThat(log.fetchFailures()).isEmpty();
    assertThat(cluster.log(executor)).containsPattern("Connected .* over tcp");
  }

  @Test
  void blocksOfADecommissionedExecutorAreServedByTheOneThatTookThem() throws Exception {
    List<String> executors = cluster.awaitExecutors();
    String leaving = executors.getLast();
    Blobs blobs = new Blobs(cluster, leaving);
    assertThat(blobs.countIntactOn(executors.getFirst())).isEqualTo(Blobs.COUNT);

    ((ExecutorAllocationClient) cluster.context().sc().schedulerBackend())
        .decommissionExecutor(
            leaving, new ExecutorDecommissionInfo("test", Option.empty()), false, false);
    await().atMost(Cluster.PATIENCE).until(() -> !cluster.executors().contains(leaving));
    String newcomer = cluster.awaitExecutors().getLast();
    TaskLog<Long> log = TaskLog.of(cluster, () -> blobs.countIntactOn(newcomer));

    assertThat(log.result()).isEqualTo(Blobs.COUNT);
    assertThat(log.tasks()).as("no map task ran again").hasSize(1);
    assertThat(log.read(ShuffleReadMetrics::remoteBlocksFetched)).isPositive();
  }
}
