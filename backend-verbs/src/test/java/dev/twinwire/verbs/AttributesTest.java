package dev.twinwire.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Limits;
import dev.twinwire.verbs.Structs.DeviceAttr;
import dev.twinwire.verbs.Structs.PortAttr;
import java.lang.foreign.Arena;
import org.junit.jupiter.api.Test;

class AttributesTest {
  @Test
  void aDeviceWithoutExtrasAndWithUnsignedLimitsIsUnderstood() {
    try (Arena arena = Arena.ofConfined()) {
      long device = Memory.allocate(arena, DeviceAttr.SIZE);
      long port = Memory.allocate(arena, PortAttr.ROOM);
      Memory.putInt(device + DeviceAttr.MAX_QP, 100);
      Memory.putInt(device + DeviceAttr.MAX_QP_WR, 200);
      Memory.putInt(device + DeviceAttr.MAX_CQE, 300);
      Memory.putInt(device + DeviceAttr.MAX_SGE, 13);
      Memory.putInt(device + DeviceAttr.MAX_SGE_RD, 4);
      Memory.putInt(device + DeviceAttr.MAX_QP_INIT_RD_ATOM, 255);
      Memory.putInt(device + DeviceAttr.MAX_QP_RD_ATOM, 16);
      Memory.putLong(device + DeviceAttr.MAX_MR_SIZE, -1);
      Memory.putInt(port + PortAttr.MAX_MSG_SZ, 0x8000_0000);

      Attributes attributes = Attributes.decode(device, port);

      Limits limits = attributes.limits();
      assertThat(Capability.values()).noneMatch(limits::has);
      assertThat(limits.maxScatter()).isEqualTo(4);
      assertThat(limits.maxRegionBytes()).isEqualTo(Long.MAX_VALUE);
      assertThat(limits.maxMessageBytes()).isEqualTo(Integer.MAX_VALUE);
      assertThat(attributes.initiatorDepth()).isEqualTo(254);
      assertThat(attributes.responderResources()).isEqualTo(16);
    }
  }
}
