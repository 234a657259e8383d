package dev.twinwire.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.apache.spark.FetchFailed;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskContext$;
import org.apache.spark.executor.ShuffleReadMetrics;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import scala.jdk.javaapi.CollectionConverters;

/** Two executor processes, with nothing set for Twinwire but the shuffle manager's name. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterTest {
  private static Map<Jobs, List<?>> stock;
  private static Cluster cluster;

  /** This one is never killed. */
  private String reader;

  private String writer;

  @BeforeAll
  static void start() {
    stock = Stock.results();
    Map<String, String> settings = new HashMap<>(Cluster.TWINWIRE);
    settings.put("spark.io.compression.codec", Tripwire.class.getName());
    settings.put("spark.shuffle.io.retryWait", "1s");
    cluster = Cluster.start(Jobs.TASKS / 2, settings);
  }

  /** The signal is ours, because a worker's own may halt an executor that is still stopping. */
  @AfterAll
  static void executorExitsWithACleanAudit() throws Exception {
    try (Cluster stopping = cluster) {
      String veteran = stopping.executors().getFirst();
      long pid = stopping.on(veteran, () -> ProcessHandle.current().pid());
      ProcessHandle process = ProcessHandle.of(pid).orElseThrow();

      process.destroy();

      await().atMost(Cluster.PATIENCE).until(() -> !process.isAlive());
      assertThat(stopping.log(veteran)).contains("the audit is clean");
    }
  }

  @BeforeEach
  void findExecutors() {
    List<String> executors = cluster.awaitExecutors();
    reader = executors.getFirst();
    writer = executors.getLast();
  }

  @AfterEach
  void noBlockOutlivesItsTask() {
    await()
        .atMost(Cluster.PATIENCE)
        .until(() -> cluster.on(reader, ClusterTest::heldBytes), held -> held == 0);
    cluster.on(
        reader,
        () -> {
          for (var limit : SparkEnv.get().conf().getAll()) {
            if (limit._1().matches("spark\\.(reducer\\..*|network\\.maxRemoteBlock.*)")) {
              SparkEnv.get().conf().remove(limit._1());
            }
          }
          return 0;
        });
  }

  private static Transport transport() {
    return ((TwinwireShuffleManager) SparkEnv.get().blockingShuffleManager()).transport();
  }

  private static long heldBytes() {
    return transport().heldBytes();
  }

  private long bytesReceived() {
    return cluster.on(reader, () -> transport().statistics().bytesReceived());
  }

  private long bytesMoved() {
    return bytesReceived() + cluster.on(reader, () -> transport().statistics().bytesSent());
  }

  /** Spark reads its limits for each task, so one cluster can try them all. */
  private void limitReader(String key, String value) {
    cluster.on(reader, () -> SparkEnv.get().conf().set(key, value).get(key));
  }

  @ParameterizedTest
  @EnumSource
  void resultsEqualStockSparks(Jobs job) throws Exception {
    long before = bytesMoved();

    TaskLog<List<?>> log = TaskLog.of(cluster, () -> job.run(cluster));

    assertThat(log.result()).isNotEmpty().isEqualTo(stock.get(job));
    assertThat(log.fetchFailures()).isEmpty();
    assertThat(log.read(ShuffleReadMetrics::remoteBytesRead))
        .isPositive()
        .isLessThan(bytesMoved() - before);
    assertThat(cluster.log(reader) + cluster.log(writer)).containsPattern("Connected .* over shm");
  }

  @ParameterizedTest
  @EnumSource(names = {"SQL_AGGREGATE", "JOIN", "SORT"})
  @Order(Integer.MAX_VALUE)
  void resultsEqualStockSparksWhenAnExecutorIsKilledInMidShuffle(Jobs job) throws Exception {
    limitReader("spark.reducer.maxBlocksInFlightPerAddress", "1");
    long victim = cluster.on(writer, () -> ProcessHandle.current().pid());
    cluster.context().setLocalProperty(Tripwire.VICTIM, Long.toString(victim));
    // Both executors must get reducers.
    cluster.session().conf().set("spark.sql.adaptive.coalescePartitions.enabled", false);
    cluster.session().conf().set("spark.sql.shuffle.partitions", Jobs.TASKS);
    try {
      TaskLog<List<?>> log = TaskLog.of(cluster, () -> job.run(cluster));

      assertThat(log.result()).isEqualTo(stock.get(job));
      assertThat(log.fetchFailures())
          .filteredOn(failure -> failure.bmAddress() != null)
          .isNotEmpty()
          .allSatisfy(failure -> assertThat(failure.bmAddress().executorId()).isEqualTo(writer));
    } finally {
      cluster.context().setLocalProperty(Tripwire.VICTIM, null);
    }
  }

  @Test
  void metricsCountWhatTwinwireCarried() throws Exception {
    long before = bytesReceived();

    TaskLog<Long> log = TaskLog.of(cluster, () -> new Blobs(cluster, writer).countIntactOn(reader));

    assertThat(log.result()).isEqualTo(Blobs.COUNT);
    assertThat(log.read(ShuffleReadMetrics::recordsRead)).isEqualTo(Blobs.COUNT);
    assertThat(log.read(ShuffleReadMetrics::remoteBlocksFetched)).isEqualTo(Blobs.COUNT);
    assertThat(log.read(ShuffleReadMetrics::remoteBytesReadToDisk)).isZero();
    assertThat(log.read(ShuffleReadMetrics::remoteBytesRead))
        .isGreaterThan(Blobs.TOTAL_BYTES)
        .isEqualTo(bytesReceived() - before - Blobs.COUNT * Protocol.Extent.BYTES);
  }

  @Test
  void bytesInFlightStayWithinSparksLimit() {
    limitReader("spark.reducer.maxSizeInFlight", "1m");

    List<Long> held = new Blobs(cluster, writer).readOn(reader).map(_ -> heldBytes()).collect();

    // Spark does not count the block that the task is reading.
    assertThat(held)
        .hasSize(Blobs.COUNT)
        .allSatisfy(bytes -> assertThat(bytes).isBetween((long) Blobs.BYTES, 2L << 20));
  }

  @Test
  void largeRequestsGoToDisk() throws Exception {
    limitReader("spark.network.maxRemoteBlockSizeFetchToMem", "100k");

    TaskLog<Long> log = TaskLog.of(cluster, () -> new Blobs(cluster, writer).countIntactOn(reader));

    assertThat(log.result()).isEqualTo(Blobs.COUNT);
    assertThat(log.read(ShuffleReadMetrics::remoteBytesReadToDisk))
        .isGreaterThan(Blobs.TOTAL_BYTES);
  }

  @Test
  void coalescedPartitionsAreFetchedInBatches() throws Exception {
    TaskLog<List<?>> log = TaskLog.of(cluster, () -> Jobs.SQL_AGGREGATE.run(cluster));

    // Each map task has written a block for nearly every one of 200 partitions.
    assertThat(log.read(ShuffleReadMetrics::totalBlocksFetched)).isEqualTo(Jobs.TASKS);
    assertThat(log.read(ShuffleReadMetrics::remoteBlocksFetched)).isPositive();
  }

  @Test
  void skewedPartitionIsReadInParts() {
    SparkSession session = cluster.session().newSession();
    session.conf().set("spark.sql.shuffle.partitions", 4);
    session.conf().set("spark.sql.autoBroadcastJoinThreshold", -1);
    session.conf().set("spark.sql.adaptive.advisoryPartitionSizeInBytes", "20k");
    session.conf().set("spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", "20k");
    Dataset<Row> join =
        session.sql(
            """
            SELECT count(*), sum(a.id) FROM range(0, 20000, 1, 8) a JOIN range(0, 100, 1, 2) b
            ON least(a.id, 99) = b.id\
            """);

    assertThat(Jobs.sorted(join)).containsExactly("[20000,199990000]");
    assertThat(join.queryExecution().executedPlan().toString()).contains("skew=true");
  }

  @Test
  void taskThatEndsEarlyFreesItsBlocks() {
    long heldByTheTask =
        new Blobs(cluster, writer).readOn(reader).mapPartitions(ClusterTest::prefetch).first();

    assertThat(heldByTheTask).isGreaterThan(Blobs.TOTAL_BYTES);
  }

  @Test
  void taskThatIsKilledFreesItsBlocks(@TempDir Path folder) {
    String sign = folder.resolve("waiting").toString();
    cluster.context().setInterruptOnCancel(true);
    Future<Void> job =
        new Blobs(cluster, writer)
            .readOn(reader)
            .foreachPartitionAsync(records -> {
              prefetch(records);
              Files.createFile(Path.of(sign));
              new CountDownLatch(1).await();
            });
    await().atMost(Cluster.PATIENCE).until(() -> Files.exists(Path.of(sign)));
    assertThat(cluster.on(reader, ClusterTest::heldBytes)).isGreaterThan(Blobs.TOTAL_BYTES);

    cluster.context().cancelAllJobs();

    assertThatThrownBy(job::get).hasStackTraceContaining("cancel");
  }

  /** Reads one record, and waits until all other blocks have been asked for. */
  private static Iterator<Long> prefetch(Iterator<?> records) {
    records.next();
    return List.of(await().until(ClusterTest::heldBytes, held -> held > Blobs.TOTAL_BYTES))
        .iterator();
  }

  @Test
  void corruptFileIsDiagnosedAndWrittenAgain() throws Exception {
    Blobs blobs = new Blobs(cluster, writer);
    assertThat(blobs.countIntactOn(reader)).isEqualTo(Blobs.COUNT);
    try (RandomAccessFile file = new RandomAccessFile(dataFile(blobs), "rw")) {
      file.seek(Blobs.BYTES / 2);
      file.writeLong(0);
    }

    TaskLog<Long> log = TaskLog.of(cluster, () -> blobs.countIntactOn(reader));

    assertThat(log.result()).isEqualTo(Blobs.COUNT);
    assertThat(log.fetchFailures())
        .map(FetchFailed::message)
        .singleElement()
        .asString()
        .contains("is corrupted due to DISK_ISSUE");
  }

  @Test
  void missingFileIsWrittenAgain() throws Exception {
    Blobs blobs = new Blobs(cluster, writer);
    assertThat(blobs.countIntactOn(reader)).isEqualTo(Blobs.COUNT);
    File file = dataFile(blobs);
    Files.delete(file.toPath());

    TaskLog<Long> log = TaskLog.of(cluster, () -> blobs.countIntactOn(reader));

    assertThat(log.result()).isEqualTo(Blobs.COUNT);
    assertThat(log.fetchFailures())
        .map(FetchFailed::message)
        .singleElement()
        .asString()
        .contains(file.getName());
  }

  private File dataFile(Blobs blobs) {
    String name = "shuffle_" + blobs.dependency().shuffleId() + "_.*\\.data";
    return cluster.on(
        writer,
        () ->
            CollectionConverters.asJava(
                    SparkEnv.get().blockManager().diskBlockManager().getAllFiles())
                .stream()
                .filter(file -> file.getName().matches(name))
                .findFirst()
                .orElseThrow());
  }

  @Test
  void driverCanReadAShuffle() {
    Blobs blobs = new Blobs(cluster, writer);
    assertThat(blobs.countIntactOn(reader)).isEqualTo(Blobs.COUNT);
    TaskContext task = TaskContext$.MODULE$.empty();

    var records =
        SparkEnv.get()
            .blockingShuffleManager()
            .getReader(
                blobs.dependency().shuffleHandle(),
                0,
                1,
                task,
                task.taskMetrics().createTempShuffleReadMetrics())
            .read();

    assertThat(records.count(pair -> Blobs.isIntact(pair._1(), pair._2()))).isEqualTo(Blobs.COUNT);
    assertThat(transport().statistics().bytesReceived()).isGreaterThan(Blobs.TOTAL_BYTES);
  }
}
