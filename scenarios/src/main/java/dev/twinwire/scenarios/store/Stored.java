package dev.twinwire.scenarios.store;

import dev.twinwire.memory.SpaceId;
import org.jspecify.annotations.Nullable;

/** One life of a space, as the server should have it. */
final class Stored {
  /** A commit that may yet take place, or may have. */
  record Doubt(Contents contents, long logBytes) {}

  final String name;
  final Server server;
  Contents contents = Contents.EMPTY;
  @Nullable Doubt doubt;

  /** The last opening that the server is known to have granted. */
  @Nullable Opening holder;

  /** Whether an opening whose outcome nobody learnt may have been granted since. */
  boolean contested;

  /** Whether a lost answer leaves open if it exists. */
  boolean uncertain;

  @Nullable SpaceId id;

  Stored(String name, Server server) {
    this.name = name;
    this.server = server;
  }

  boolean exists() {
    return equals(server.spaces.get(name));
  }

  /** Settles the commit in doubt by the version that a new holder finds, unless that is wrong. */
  boolean resolve(long version) {
    if (doubt != null && version == doubt.contents.version()) {
      contents = doubt.contents;
      server.commits++;
      server.logBytes += doubt.logBytes;
    }
    doubt = null;
    return version == contents.version();
  }
}
