package dev.twinwire.spark;

import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function0;
import org.apache.spark.sql.SparkSession;
import scala.jdk.javaapi.CollectionConverters;

/**
 * A driver in this JVM and executor processes, all on loopback. Of Twinwire, the executors have
 * only the finished jar.
 */
final class Cluster implements AutoCloseable {
  static final String MANAGER = "dev.twinwire.spark.TwinwireShuffleManager";
  static final Map<String, String> TWINWIRE = Map.of("spark.shuffle.manager", MANAGER);
  static final String TEST_CLASSES =
      Cluster.class.getProtectionDomain().getCodeSource().getLocation().getPath();
  static final Path JAR = Path.of(System.getProperty("twinwire.spark.jar", ""));
  static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final Path HOME = Path.of(System.getenv("SPARK_HOME"));

  private final SparkSession session;
  private final JavaSparkContext context;
  private final String appId;

  private Cluster(SparkConf conf) {
    session = SparkSession.builder().config(conf).getOrCreate();
    context = new JavaSparkContext(session.sparkContext());
    appId = context.sc().applicationId();
  }

  /** Starts Spark without executor processes. */
  static Cluster local(Map<String, String> settings) {
    return new Cluster(conf("local[2]", settings));
  }

  /** Starts two executors, and waits for them. */
  static Cluster start(int coresEach, Map<String, String> settings) {
    layOutHome();
    Cluster cluster = new Cluster(conf("local-cluster[2," + coresEach + ",1024]", settings));
    try {
      cluster.awaitExecutors();
    } catch (RuntimeException e) {
      cluster.close();
      throw e;
    }
    return cluster;
  }

  private static SparkConf conf(String master, Map<String, String> settings) {
    SparkConf conf =
        new SparkConf()
            .setMaster(master)
            .setAppName("twinwire")
            .set("spark.ui.enabled", "false")
            .set("spark.master.rest.enabled", "false")
            .set("spark.driver.host", "127.0.0.1")
            .set("spark.sql.warehouse.dir", HOME.resolve("warehouse").toString())
            .set("spark.executor.extraClassPath", JAR + File.pathSeparator + TEST_CLASSES)
            .set(
                "spark.executor.defaultJavaOptions",
                "-Droot.log.level=warn -Dtwinwire.log.level=info")
            .set("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
            // Tasks that are pinned run only there, and the others are dealt out evenly.
            .set("spark.shuffle.reduceLocality.enabled", "false")
            .set("spark.locality.wait", "1h");
    settings.forEach(conf::set);
    return conf;
  }

  /** Workers start executors from the jars of a Spark installation. */
  private static void layOutHome() {
    try {
      Path jars = Files.createDirectories(HOME.resolve("jars"));
      Files.writeString(HOME.resolve("RELEASE"), "");
      for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
        Path jar = Path.of(entry).toAbsolutePath();
        Path link = jars.resolve(jar.getFileName());
        if (Files.isRegularFile(jar)
            && !jar.getFileName().toString().startsWith("twinwire")
            && !Files.exists(link, LinkOption.NOFOLLOW_LINKS)) {
          Files.createSymbolicLink(link, jar);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  SparkSession session() {
    return session;
  }

  JavaSparkContext context() {
    return context;
  }

  /** Returns the ids of the executors that are alive. */
  List<String> executors() {
    return CollectionConverters.asJava(context.sc().getExecutorIds()).stream().sorted().toList();
  }

  /** Waits until two executors are alive, and returns their ids. */
  List<String> awaitExecutors() {
    // An emulated CPU takes minutes.
    return await().atMost(Duration.ofMinutes(9)).until(this::executors, ids -> ids.size() == 2);
  }

  /** Runs a task on an executor, and returns its result. */
  <T> T on(String executorId, Function0<T> task) {
    JavaRDD<Integer> one = Pinned.to(List.of(executorId), context.parallelize(List.of(0), 1));
    return one.map(_ -> task.call()).first();
  }

  /** Returns what Twinwire has logged on an executor. */
  String log(String executorId) throws IOException {
    return Files.readString(HOME.resolve("work", appId, executorId, "twinwire.log"));
  }

  @Override
  public void close() {
    session.stop();
  }
}
