package dev.twinwire.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Limits;
import dev.twinwire.spi.Trait;
import dev.twinwire.verbs.Structs.DeviceAttr;
import dev.twinwire.verbs.Structs.PortAttr;
import java.lang.foreign.Arena;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AttributesTest {
  @SuppressWarnings("MustBeClosedChecker") // JUnit closes it.
  @AutoClose
  private final Arena arena = Arena.ofShared();

  private final long device = Memory.allocate(arena, DeviceAttr.SIZE);
  private final long port = Memory.allocate(arena, PortAttr.ROOM);

  @BeforeEach
  void describeAPlainDevice() {
    Memory.putInt(device + DeviceAttr.MAX_QP, 100);
    Memory.putInt(device + DeviceAttr.MAX_QP_WR, 200);
    Memory.putInt(device + DeviceAttr.MAX_CQE, 300);
  }

  @Test
  void aDeviceWithoutExtrasAndWithUnsignedLimitsIsUnderstood() {
    Memory.putInt(device + DeviceAttr.MAX_SGE, 13);
    Memory.putInt(device + DeviceAttr.MAX_SGE_RD, 4);
    Memory.putInt(device + DeviceAttr.MAX_QP_INIT_RD_ATOM, 255);
    Memory.putInt(device + DeviceAttr.MAX_QP_RD_ATOM, 16);
    Memory.putLong(device + DeviceAttr.MAX_MR_SIZE, -1);
    Memory.putInt(port + PortAttr.MAX_MSG_SZ, 0x8000_0000);

    Attributes attributes = Attributes.decode(device, port, () -> true);

    Limits limits = attributes.limits();
    assertThat(Capability.values()).noneMatch(limits::has);
    assertThat(limits.maxScatter()).isEqualTo(4);
    assertThat(limits.maxRegionBytes()).isEqualTo(Long.MAX_VALUE);
    assertThat(limits.maxMessageBytes()).isEqualTo(Integer.MAX_VALUE);
    assertThat(attributes.initiatorDepth()).isEqualTo(254);
    assertThat(attributes.responderResources()).isEqualTo(16);
  }

  @Test
  void bnxtIsAskedForLessThanItAdvertisesAndKnownNotToDrain() {
    Memory.putInt(device + DeviceAttr.VENDOR_ID, 0x14E4);
    Memory.putInt(device + DeviceAttr.MAX_SRQ, 10);
    Memory.putInt(device + DeviceAttr.MAX_SRQ_WR, 4095);
    Attributes attributes = Attributes.decode(device, port, () -> false);
    assertThat(attributes.limits().maxSharedQueueDepth()).isEqualTo(4094);
    assertThat(attributes.driver().traits()).contains(Trait.OMITS_LAST_RECEIVE_EVENT);
  }

  @ParameterizedTest
  @CsvSource({"0,0", "0x1414,0", "0x02C9,1024", "0x8086,1024"})
  void onlyManaGetsNoInlineBytes(int vendor, int bytes) {
    Memory.putInt(device + DeviceAttr.VENDOR_ID, vendor);
    assertThat(Attributes.decode(device, port, () -> false).driver().mostInlineBytes())
        .isEqualTo(bytes);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void advertisedWindowsCountOnlyIfOneCanBeMade(boolean made) {
    Memory.putInt(device + DeviceAttr.DEVICE_CAP_FLAGS, Abi.IBV_DEVICE_MEM_WINDOW_TYPE_2B);
    Limits limits = Attributes.decode(device, port, () -> made).limits();
    assertThat(limits.has(Capability.MEMORY_WINDOWS)).isEqualTo(made);
  }
}
