package dev.twinwire.verbs;

import dev.twinwire.verbs.Structs.IbvDevice;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** The devices that libibverbs knows at one moment. A context outlives the list it came from. */
final class DeviceList implements AutoCloseable {
  /** Null where the kernel has no RDMA support. */
  private final long array = CFunction.IBV_GET_DEVICE_LIST.call(0).value();

  private final Map<String, Long> devices = new LinkedHashMap<>();

  DeviceList() {
    for (long entry = array; entry != 0 && Memory.getLong(entry) != 0; entry += Long.BYTES) {
      long device = Memory.getLong(entry);
      devices.put(Memory.getString(device + IbvDevice.NAME), device);
    }
  }

  Set<String> names() {
    return devices.keySet();
  }

  /** Returns whether it speaks InfiniBand's transport, as RoCE does and iWARP and EFA do not. */
  boolean hasInfiniBandTransport(String name) {
    return Memory.getInt(find(name) + IbvDevice.TRANSPORT_TYPE) == Abi.IBV_TRANSPORT_IB;
  }

  /** Returns a new {@code ibv_context}. */
  long open(String name) {
    return CFunction.IBV_OPEN_DEVICE.call(find(name)).pointer("open " + name);
  }

  private long find(String name) {
    Long device = devices.get(name);
    if (device == null) {
      throw Result.failure("open " + name, Abi.ENODEV);
    }
    return device;
  }

  @Override
  public void close() {
    if (array != 0) {
      CFunction.IBV_FREE_DEVICE_LIST.call(array);
    }
  }
}
