package dev.twinwire.verbs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.twinwire.spi.Host;
import dev.twinwire.spi.Mapping;
import dev.twinwire.spi.TransportException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

@OnLinux
class LinuxHostTest {
  private static final String WITH_IPC_LOCK = "Name:\tjava\nCapEff:\t0000000000004000\n";

  private final Host host = new LinuxHost();

  @Test
  void aMappingIsZeroedAndAlignedAndGoesBackToTheKernel() throws IOException {
    long bytes = 512L << 20;
    MemorySegment memory;
    long whileMapped;
    try (Mapping mapping = host.map(bytes)) {
      memory = mapping.segment();
      assertThat(memory.address() % host.pageBytes()).isZero();
      assertThat(memory.get(ValueLayout.JAVA_BYTE, bytes - 1)).isZero();
      whileMapped = virtualBytes();
    }
    assertThat(whileMapped - virtualBytes()).isGreaterThan(bytes / 2);
    assertThat(memory.scope().isAlive()).isFalse();
  }

  @Test
  void anImpossibleMappingIsRefused() {
    assertThatThrownBy(() -> host.map(1L << 62))
        .isInstanceOfSatisfying(
            TransportException.class,
            e -> assertThat(e.reason()).isEqualTo(TransportException.Reason.NO_RESOURCES));
  }

  @Test
  void theCapabilityLiftsThePinLimitOnlyInTheFirstUserNamespace() {
    assertThat(PinLimit.isExempt(WITH_IPC_LOCK, "   0   0 4294967295\n")).isTrue();
    assertThat(PinLimit.isExempt(WITH_IPC_LOCK, "   0   1000   1\n")).isFalse();
    assertThat(PinLimit.isExempt("CapEff:\tffffffffffffbfff\n", "0 0 4294967295")).isFalse();
  }

  @Test
  void aSmallPinLimitComesWithItsFix() {
    assertThat(PinLimit.finding(64 << 10).remedy()).contains("ulimit -l");
    assertThat(PinLimit.finding(8 << 20).remedy()).isNull();
  }

  private long virtualBytes() throws IOException {
    String sizes = Files.readString(Path.of("/proc/self/statm"));
    return Long.parseLong(sizes.substring(0, sizes.indexOf(' '))) * host.pageBytes();
  }
}
