package dev.twinwire.shm;

import dev.twinwire.tcp.pipe.Listener;
import dev.twinwire.tcp.pipe.Pipe;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A socket that is named after an address and port, and admits this user's processes. */
final class ShmListener extends Channel implements Listener {
  private static final int PORTS = 0xffff;

  /** Strangers that keep coming must not keep the device from its other work. */
  private static final int REFUSALS_PER_TURN = 64;

  private final PortHold hold;
  private int lastClientPort;
  private boolean open = true;

  private ShmListener(ShmSwitchboard switchboard, UnixSocket socket, PortHold hold) {
    super(switchboard, socket);
    this.hold = hold;
  }

  static ShmListener open(ShmSwitchboard switchboard, int port, int backlog) throws IOException {
    InetAddress address = switchboard.address();
    PortHold hold = PortHold.of(switchboard.libc(), new InetSocketAddress(address, port));
    UnixSocket socket = null;
    try {
      socket = UnixSocket.named(switchboard.libc(), Names.ofListener(address, hold.port()));
      socket.listen(backlog);
      return new ShmListener(switchboard, socket, hold);
    } catch (IOException e) {
      if (socket != null) {
        socket.close();
      }
      hold.close();
      throw e;
    }
  }

  @Override
  public void register(Object owner) throws IOException {
    belongTo(owner);
    switchboard.epoll().add(this);
    want(0);
  }

  @Override
  public void want(int readiness) {
    if (open) {
      switchboard.epoll().mute(this, (readiness & INPUT) == 0);
    }
  }

  @Override
  public int port() {
    return hold.port();
  }

  @Override
  public boolean isOpen() {
    return open;
  }

  @Override
  public @Nullable Pipe accept() throws IOException {
    for (int i = 0; i < REFUSALS_PER_TURN; i++) {
      UnixSocket.Accepted next = socket.accept();
      if (next == null) {
        break;
      }
      InetAddress client = Names.addressOfClient(next.name());
      if (client != null && next.socket().isSameUser()) {
        // A client has no port, but programs tell their peers apart by it.
        lastClientPort = lastClientPort % PORTS + 1;
        return ShmPipe.accepted(
            switchboard, next.socket(), new InetSocketAddress(client, lastClientPort));
      }
      next.socket().close();
    }
    return null;
  }

  @Override
  public void close() {
    if (open) {
      open = false;
      switchboard.epoll().remove(this);
      socket.close();
      hold.close();
    }
  }
}
