package dev.twinwire.shm;

import dev.twinwire.spi.PortInfo;
import dev.twinwire.spi.TransportException;
import dev.twinwire.tcp.pipe.Medium;
import dev.twinwire.tcp.pipe.Switchboard;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The host's memory, as one port that has any of the host's addresses. */
final class ShmMedium implements Medium {
  static final String NAME = "shm";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public boolean canLead() {
    return true;
  }

  @Override
  public List<PortInfo> ports() {
    return List.of(
        new PortInfo(
            NAME, 1, "memory", true, Ring.PIECE_BYTES, List.of(InetAddress.getLoopbackAddress())));
  }

  @Override
  public Switchboard open(@Nullable InetAddress address) {
    InetAddress local = address == null ? InetAddress.getLoopbackAddress() : address;
    try {
      if (!Names.isLocal(local)) {
        throw new IOException(
            "this host does not have that address; give one of its own, the wildcard address,"
                + " or none for loopback");
      }
      return new ShmSwitchboard(local, new BulkBudget(BulkBudget.AREAS, System::nanoTime));
    } catch (IOException e) {
      throw new TransportException(
          TransportException.Reason.UNAVAILABLE,
          "cannot open " + local.getHostAddress() + ": " + e.getMessage(),
          e);
    }
  }
}
