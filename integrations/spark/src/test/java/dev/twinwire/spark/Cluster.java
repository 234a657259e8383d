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
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import scala.jdk.javaapi.CollectionConverters;

/**
 * A driver in this JVM and executor processes, all on loopback. Of Twinwire, the executors have
 * only the finished jar.
 */
final class Cluster implements AutoCloseable {
  static final Map<String, String> TWINWIRE =
      Map.of("spark.shuffle.manager", "dev.twinwire.spark.TwinwireShuffleManager");
  static final Path JAR = Path.of(System.getProperty("twinwire.spark.jar"));
  static final Duration PATIENCE = Duration.ofMinutes(5);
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
      await().atMost(PATIENCE).until(() -> cluster.executors().size() == 2);
    } catch (RuntimeException e) {
      cluster.close();
      throw e;
    }
    return cluster;
  }

  private static SparkConf conf(String master, Map<String, String> settings) {
    String testClasses =
        Cluster.class.getProtectionDomain().getCodeSource().getLocation().getPath();
    SparkConf conf =
        new SparkConf()
            .setMaster(master)
            .setAppName("twinwire")
            .set("spark.ui.enabled", "false")
            .set("spark.master.rest.enabled", "false")
            .set("spark.driver.host", "127.0.0.1")
            .set("spark.sql.warehouse.dir", HOME.resolve("warehouse").toString())
            .set("spark.executor.extraClassPath", JAR + File.pathSeparator + testClasses)
            .set("spark.executor.defaultJavaOptions", "-Droot.log.level=warn -Dtwinwire.log.level=info")
            .set("spark.executor.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
            // Else executors of one host read each other's files.
            .set("spark.shuffle.readHostLocalDisk", "false")
            // Tasks run only where they are pinned.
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

  /** Returns what an executor has logged so far. */
  String log(String executorId) throws IOException {
    return Files.readString(HOME.resolve("work", appId, executorId, "stderr"));
  }

  @Override
  public void close() {
    session.stop();
  }
}
