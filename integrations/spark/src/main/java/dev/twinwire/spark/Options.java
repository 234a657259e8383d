package dev.twinwire.spark;

import dev.twinwire.Settings;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.network.netty.SparkTransportConf;
import org.apache.spark.network.util.TransportConf;
import scala.Option;
import scala.Tuple2;

/**
 * What a Spark configuration says about moving blocks.
 *
 * @param settings Twinwire's, from {@code spark.twinwire.*} over defaults that suit Spark
 * @param network Spark's own, such as {@code spark.shuffle.io.maxRetries}
 */
record Options(Settings settings, TransportConf network) {
  /** Throws {@link IllegalArgumentException} for an unknown key or a bad value. */
  static Options of(SparkConf conf) {
    TransportConf network =
        SparkTransportConf.fromSparkConf(conf, "shuffle", 0, Option.empty(), Option.empty());
    Map<String, String> entries = new HashMap<>();
    for (Tuple2<String, String> entry : conf.getAll()) {
      entries.put(entry._1(), entry._2());
    }
    Settings settings =
        Settings.builder()
            .backend("best")
            // An executor may stand still in a collection for as long as Spark would let it.
            .peerTimeout(timeout(network.connectionTimeoutMs()))
            .connectTimeout(timeout(network.connectionCreationTimeoutMs()))
            // Nothing is left to deliver when an executor stops.
            .closeTimeout(Duration.ofSeconds(2))
            .maxOpenCalls(BlockServer.READS_PER_PEER)
            // A connection that has yet to prove itself must find no lasting key to the pool.
            .isolation(conf.getBoolean("spark.authenticate", false))
            .load(entries, "spark.twinwire.")
            .build();
    if (settings.cacheRawMemory()) {
      throw new IllegalArgumentException(
          "spark.twinwire.cacheRawMemory cannot be on: each reply maps its file anew, and a cached"
              + " registration would send an earlier mapping's bytes");
    }
    return new Options(settings, network);
  }

  /** To Spark, zero means no limit. */
  static Duration timeout(int millis) {
    return millis > 0 ? Duration.ofMillis(millis) : Duration.ofDays(365);
  }
}
