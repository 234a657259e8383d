package dev.twinwire.core.settings;

import java.math.BigInteger;
import java.net.InetAddress;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One alternative of the setting {@code device}: a name, or a subnet. */
public record DeviceSpec(String text, @Nullable InetAddress network, int prefixBits) {
  /** Splits the setting, or throws {@link IllegalArgumentException}. */
  public static List<DeviceSpec> parseAll(String setting) {
    return Stream.of(setting.split(",", -1)).map(String::strip).map(DeviceSpec::parse).toList();
  }

  private static DeviceSpec parse(String text) {
    int slash = text.indexOf('/');
    if (slash < 0 && !text.isEmpty()) {
      return new DeviceSpec(text, null, 0);
    }
    try {
      InetAddress network = InetAddress.ofLiteral(text.substring(0, Math.max(0, slash)));
      int bits = Integer.parseInt(text.substring(slash + 1));
      if (bits >= 0 && bits <= Byte.SIZE * network.getAddress().length) {
        return new DeviceSpec(text, network, bits);
      }
    } catch (IllegalArgumentException _) {
      // The message below covers it.
    }
    throw new IllegalArgumentException(
        "a device is a name such as mlx5_0 or eth0, or a subnet such as 10.0.0.0/24, not '"
            + text
            + "'");
  }

  /** Returns whether it means this address of this port of a device or interface. */
  public boolean matches(String device, int port, InetAddress address) {
    if (network == null) {
      return text.equals(device) || text.equals(device + ":" + port);
    }
    byte[] own = network.getAddress();
    byte[] other = address.getAddress();
    int differing = new BigInteger(1, own).xor(new BigInteger(1, other)).bitLength();
    return own.length == other.length && differing <= Byte.SIZE * own.length - prefixBits;
  }
}
