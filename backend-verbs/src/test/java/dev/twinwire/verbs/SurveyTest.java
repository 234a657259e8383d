package dev.twinwire.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.spi.Finding;
import dev.twinwire.spi.PortInfo;
import dev.twinwire.spi.TransportException;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SurveyTest {
  private static final PortInfo DOWN = port("down", false, "192.0.2.1");
  private static final PortInfo BARE = port("bare", true, "fe80::1");
  private static final PortInfo READY = port("ready", true, "192.0.2.2", "2001:db8::2");

  @Test
  void theDefaultIsTheFirstActivePortWithARoutableAddress() {
    Survey survey = survey(DOWN, BARE, READY);
    assertThat(survey.choose(null))
        .isEqualTo(new Survey.Choice(READY, List.of(InetAddress.ofLiteral("192.0.2.2"))));
    assertThat(survey.findings()).hasSize(3).allMatch(finding -> finding.remedy() == null);
  }

  @Test
  void theWildcardTakesTheDefaultPortWithAllItsRoutableAddresses() {
    Survey survey = survey(DOWN, BARE, READY);
    assertThat(survey.choose(InetAddress.ofLiteral("::")))
        .isEqualTo(new Survey.Choice(READY, READY.addresses()));
    assertThat(survey.choose(InetAddress.ofLiteral("0.0.0.0"))).isEqualTo(survey.choose(null));
  }

  @Test
  void withSeveralUsablePortsItSaysWhichIsTheDefault() {
    assertThat(survey(DOWN, READY, port("other", true, "192.0.2.3")).findings())
        .anyMatch(
            finding -> finding.detail().startsWith("of 2 usable ports, a worker takes ready"));
  }

  @Test
  @OnLinux
  void theDeviceBehindAzuresEthernetIsKnownByItsMaster(@TempDir Path sys) throws IOException {
    Path master = Files.createDirectories(sys.resolve("an0/device/net/enP1s1/master/device"));
    Files.createSymbolicLink(
        master.resolve("driver"), Path.of("../../bus/vmbus/drivers/hv_netvsc"));
    Files.createDirectories(sys.resolve("ib0/device/net/ib0"));
    Files.createDirectories(sys.resolve("bonded/device/net/eth0/master"));
    assertThat(List.of("an0", "ib0", "bonded", "absent"))
        .filteredOn(name -> CloudInterfaces.acceleratesEthernet(sys.resolve(name)))
        .containsExactly("an0");
  }

  @Test
  void anAddressSelectsItsPort() {
    assertThat(survey(BARE, READY).choose(InetAddress.ofLiteral("2001:db8::2")).port())
        .isEqualTo(READY);
    assertThat(survey(BARE, READY).choose(InetAddress.ofLiteral("fe80::1")).port()).isEqualTo(BARE);
  }

  @Test
  void eachMissingThingComesWithItsFix() {
    assertAdvice(survey(), null, "rdma link add");
    assertAdvice(survey(DOWN), null, "ip link set");
    assertAdvice(survey(BARE), null, "ip addr add");
    assertAdvice(survey(DOWN, READY), "192.0.2.1", "down port 1 is down");
    assertAdvice(survey(READY), "127.0.0.1", "choose one of 192.0.2.2");
    assertAdvice(
        new Survey(List.of(BARE), List.of(new Finding("device", "denied", "ask")), List.of()),
        null,
        "denied; ask");
  }

  private static void assertAdvice(Survey survey, String address, String advice) {
    assertThatThrownBy(() -> survey.choose(address == null ? null : InetAddress.ofLiteral(address)))
        .hasMessageContaining(advice)
        .isInstanceOfSatisfying(
            TransportException.class,
            e -> assertThat(e.reason()).isEqualTo(TransportException.Reason.UNAVAILABLE));
  }

  private static Survey survey(PortInfo... ports) {
    return new Survey(List.of(ports), List.of(), List.of());
  }

  private static PortInfo port(String device, boolean active, String... addresses) {
    return new PortInfo(
        device,
        1,
        "Ethernet",
        active,
        1024,
        Arrays.stream(addresses).map(InetAddress::ofLiteral).toList());
  }
}
