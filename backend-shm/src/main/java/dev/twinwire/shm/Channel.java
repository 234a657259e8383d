package dev.twinwire.shm;

import dev.twinwire.tcp.pipe.Selectable;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A pipe or a listener: a socket, and whom the switchboard reports for it. */
abstract sealed class Channel implements Selectable permits ShmListener, ShmPipe {
  final ShmSwitchboard switchboard;
  final UnixSocket socket;
  private @Nullable Object owner;

  Channel(ShmSwitchboard switchboard, UnixSocket socket) {
    this.switchboard = switchboard;
    this.socket = socket;
  }

  final void belongTo(Object owner) {
    this.owner = owner;
  }

  final Object owner() {
    return Objects.requireNonNull(owner);
  }
}
