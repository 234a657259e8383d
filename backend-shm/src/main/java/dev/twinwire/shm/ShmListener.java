package dev.twinwire.shm;

import dev.twinwire.tcp.pipe.Listener;
import dev.twinwire.tcp.pipe.Pipe;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A socket that is named after an address and port, and admits this user's processes. */
final class ShmListener extends Channel implements Listener {
  /** Strangers that keep coming must not keep the device from its other work. */
  private static final int REFUSALS_PER_TURN = 64;

  private final PortHold hold;
  private final InetAddress address;
  private boolean open = true;

  private ShmListener(
      ShmSwitchboard switchboard, UnixSocket socket, InetAddress address, PortHold hold) {
    super(switchboard, socket);
    this.address = address;
    this.hold = hold;
  }

  static ShmListener open(ShmSwitchboard switchboard, InetSocketAddress local, int backlog)
      throws IOException {
    InetAddress address = local.getAddress();
    PortHold hold = PortHold.of(switchboard.libc(), local);
    UnixSocket socket = null;
    try {
      socket = UnixSocket.named(switchboard.libc(), Names.ofListener(address, hold.port()));
      socket.listen(backlog);
      return new ShmListener(switchboard, socket, address, hold);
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
      InetSocketAddress client = Names.addressOfClient(next.name());
      if (client != null && next.socket().isSameUser()) {
        // The client comes from the address that it dialed, unless it has one of its own.
        InetAddress own = address.isAnyLocalAddress() ? client.getAddress() : address;
        return ShmPipe.accepted(
            switchboard, next.socket(), new InetSocketAddress(own, port()), client);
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
