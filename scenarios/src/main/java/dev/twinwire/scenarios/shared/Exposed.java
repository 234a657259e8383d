package dev.twinwire.scenarios.shared;

import dev.twinwire.RemoteRegion;
import dev.twinwire.SharedExposure;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Memory that a worker has exposed, and what peers have done to it. */
final class Exposed {
  final Member owner;
  final SharedExposure exposure;
  final RemoteRegion region;
  final Memory memory;

  /** What it must hold, unless it is {@link #uncertain}. */
  final byte[] expected;

  final List<Request> accesses = new ArrayList<>();

  /** The flush after which a key that is bound to a connection works. */
  @Nullable Request binding;

  /** Whether accesses that have no order have overlapped, or one has failed half way. */
  boolean uncertain;

  boolean revoked;

  Exposed(Member owner, SharedExposure exposure, Memory memory) {
    this.owner = owner;
    this.exposure = exposure;
    this.memory = memory;
    region = RemoteRegion.of(exposure.descriptor());
    expected = memory.original.clone();
  }

  boolean isInUse() {
    return accesses.stream().anyMatch(Request::isPending);
  }
}
