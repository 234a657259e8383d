package dev.twinwire.spi.internal;

import dev.twinwire.spi.Backend;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/** A backend whose devices can serve a worker beside other devices. */
public interface SoftwareBackend extends Backend {
  @Override
  SoftwareDevice open(@Nullable InetAddress address);

  /** Returns whether a wait of its devices can also end for the devices that follow them. */
  boolean canLead();
}
