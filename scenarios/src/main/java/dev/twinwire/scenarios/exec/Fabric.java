package dev.twinwire.scenarios.exec;

import dev.twinwire.spi.Backend;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The hosts, devices and clock under one run. */
interface Fabric extends AutoCloseable {
  /** Memory of the script's own, which is given back by closing or dropping its arena. */
  record Pages(MemorySegment memory, BooleanSupplier release) {}

  /** Returns the backend for a node's first life, or for its next. */
  Backend start(String node);

  @Nullable InetAddress address();

  /** Returns the simulator's controls, or null if the fabric is real. */
  @Nullable SimulatedFabric simulator();

  long elapsedNanos();

  /** Lets time pass. */
  void advance(long nanos);

  /** Returns for how long nothing must happen before the cluster counts as settled. */
  long quietNanos();

  /** Returns memory whose release is false if something keeps it from being collected. */
  Pages map(String node, long bytes, boolean automatic);

  @Override
  void close();
}
