package dev.twinwire.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.Settings;
import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StartUpTest {
  private final SparkConf conf = new SparkConf(false);

  @Test
  void localModeGivesStockSparksResults() {
    List<?> expected = Stock.results().get(Jobs.SORT);

    try (Cluster local = Cluster.local(Cluster.TWINWIRE)) {
      assertThat(Jobs.SORT.run(local)).isEqualTo(expected);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "spark.shuffle.service.enabled, true, the external shuffle service does not speak Twinwire",
    "spark.shuffle.push.enabled, true, push-based shuffle needs the external shuffle service",
    "spark.twinwire.bakend, tcp, the nearest is 'spark.twinwire.backend'",
    "spark.twinwire.backend, tpc, the nearest is 'tcp'",
    "spark.twinwire.peer-timeout, soon, spark.twinwire.peer-timeout cannot be 'soon'",
    "spark.twinwire.cache-raw-memory, on, cacheRawMemory cannot be on",
    "spark.twinwire.device, nonesuch0, no active device",
  })
  void driverRefusesWithTheReason(String key, String value, String reason) {
    Map<String, String> settings = Map.of("spark.shuffle.manager", Cluster.MANAGER, key, value);

    assertThatThrownBy(() -> Cluster.local(settings).close()).hasStackTraceContaining(reason);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "spark.network.crypto.enabled",
        "spark.authenticate.enableSaslEncryption",
        "spark.network.sasl.serverAlwaysEncrypt",
        "spark.ssl.rpc.enabled"
      })
  void networkEncryptionNeedsEncryptedBlocks(String key) {
    conf.set(key, "true");
    assertThatThrownBy(() -> Refusals.check(conf, "4.3.0"))
        .hasMessageContainingAll(key, "set spark.io.encryption.enabled=true");

    conf.set("spark.io.encryption.enabled", "true");
    assertThatCode(() -> Refusals.check(conf, "4.3.0")).doesNotThrowAnyException();
  }

  @ParameterizedTest
  @ValueSource(strings = {"4.2.1", "4.4.0", "4.30.0"})
  void otherReleasesOfSparkAreRefused(String version) {
    assertThatThrownBy(() -> Refusals.check(conf, version))
        .hasMessageContainingAll(version, "built for Spark 4.3");
  }

  @Test
  void timeoutsFollowSparksUnlessTheyAreSet() {
    conf.set("spark.network.timeout", "7min").set("spark.twinwire.connectTimeout", "3s");

    Settings settings = Options.of(conf).settings();

    assertThat(settings.peerTimeout()).isEqualTo(Duration.ofMinutes(7));
    assertThat(settings.connectTimeout()).isEqualTo(Duration.ofSeconds(3));
  }

  @Test
  void executorWithoutRdmaListensWhereSparkDoesUnlessTold() {
    Settings tcp = Settings.builder().backend("tcp").build();
    Settings told = tcp.toBuilder().address(InetAddress.ofLiteral("127.0.0.3")).build();

    assertThat(Addresses.choose(tcp, "127.0.0.2").address())
        .isEqualTo(InetAddress.ofLiteral("127.0.0.2"));
    assertThat(Addresses.choose(told, "127.0.0.2").address()).isEqualTo(told.address());
  }
}
