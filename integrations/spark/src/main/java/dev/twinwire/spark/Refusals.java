package dev.twinwire.spark;

import java.util.List;
import org.apache.spark.SparkConf;

/** The setups that this shuffle cannot serve. */
final class Refusals {
  /** The reader calls Spark's internals, which change between minor releases. */
  private static final String SPARK_RELEASE = "4.3";

  private static final String IO_ENCRYPTION = "spark.io.encryption.enabled";
  private static final List<String> NETWORK_ENCRYPTION =
      List.of(
          "spark.network.crypto.enabled",
          "spark.authenticate.enableSaslEncryption",
          "spark.network.sasl.serverAlwaysEncrypt",
          "spark.ssl.rpc.enabled");

  private Refusals() {}

  /** Throws {@link IllegalArgumentException} with the first reason, and what to do about it. */
  static void check(SparkConf conf, String sparkVersion) {
    if (!sparkVersion.startsWith(SPARK_RELEASE + ".")) {
      throw refusal("Spark " + sparkVersion, "this jar is built for Spark " + SPARK_RELEASE);
    }
    if (conf.getBoolean("spark.shuffle.push.enabled", false)) {
      throw refusal(
          "spark.shuffle.push.enabled=true",
          "push-based shuffle needs the external shuffle service, which does not speak Twinwire;"
              + " turn it off");
    }
    if (conf.getBoolean("spark.shuffle.service.enabled", false)) {
      throw refusal(
          "spark.shuffle.service.enabled=true",
          "the external shuffle service does not speak Twinwire; turn it off, and for dynamic"
              + " allocation use spark.dynamicAllocation.shuffleTracking.enabled");
    }
    for (String key : NETWORK_ENCRYPTION) {
      if (conf.getBoolean(key, false) && !conf.getBoolean(IO_ENCRYPTION, false)) {
        throw refusal(
            key + "=true",
            "Twinwire has no encryption of its own, so blocks would travel in the clear; set "
                + IO_ENCRYPTION
                + "=true, which encrypts them from writer to reader");
      }
    }
  }

  private static IllegalArgumentException refusal(String setup, String reason) {
    return new IllegalArgumentException(
        "TwinwireShuffleManager cannot run with " + setup + ": " + reason);
  }
}
