package dev.twinwire.tcp;

import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.TransportException;
import dev.twinwire.tcp.pipe.Listener;
import dev.twinwire.tcp.pipe.Pipe;
import dev.twinwire.tcp.pipe.Switchboard;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A listening socket, and the connections from it that have not been answered yet.
 *
 * <p>No client can keep it from serving the others:
 *
 * <ul>
 *   <li>A client that sends garbage, such as HTTP, is dropped at the first wrong byte.
 *   <li>A client of another version is sent this side's version, and dropped. Its {@code
 *       Unreachable} event names both versions.
 *   <li>A client that announces too much private data is dropped at the end of the header, before
 *       anything is allocated for it.
 *   <li>A client whose request is not complete after 5 s is dropped.
 *   <li>A client that breaks the protocol after the accept is disconnected. A {@code
 *       QueuePairFailed} event says why.
 * </ul>
 */
final class TcpAcceptor extends Source implements Acceptor {
  /** The most connections that have not yet said what they want. The oldest makes way. */
  static final int MAX_STRANGERS = 1024;

  /** The most requests that wait for their answer, and the kernel's backlog. */
  private static final int MAX_REQUESTS = 4096;

  private static final int ACCEPTS_PER_TURN = 64;

  private final TcpDevice device;
  private final Listener listener;
  private final InetSocketAddress address;
  private final LinkedHashSet<Applicant> strangers = new LinkedHashSet<>();
  private final Set<Applicant> requests = new LinkedHashSet<>();

  private TcpAcceptor(TcpDevice device, InetAddress host, Listener listener) throws IOException {
    this.device = device;
    this.listener = listener;
    this.address = new InetSocketAddress(host, listener.port());
    listener.register(this);
    listener.want(Listener.INPUT);
  }

  static TcpAcceptor open(TcpDevice device, Switchboard switchboard, InetSocketAddress local) {
    Listener listener = null;
    try {
      listener = switchboard.listen(local, MAX_REQUESTS);
      return new TcpAcceptor(device, local.getAddress(), listener);
    } catch (IOException | UnsupportedOperationException e) {
      if (listener != null) {
        listener.close();
      }
      throw new TransportException(
          reasonOf(e),
          "cannot listen on port "
              + local.getPort()
              + " of "
              + local.getAddress().getHostAddress()
              + ": "
              + e.getMessage(),
          e);
    }
  }

  /** Java tells a taken port, a forbidden one and a foreign address apart only in the message. */
  private static TransportException.Reason reasonOf(Exception failure) {
    String text = String.valueOf(failure.getMessage());
    if (!(failure instanceof BindException) || text.contains("denied")) {
      return TransportException.Reason.OTHER;
    }
    return text.contains("assign")
        ? TransportException.Reason.INVALID
        : TransportException.Reason.ADDRESS_IN_USE;
  }

  @Override
  public InetSocketAddress address() {
    return address;
  }

  @Override
  boolean serve() {
    acceptUpTo(ACCEPTS_PER_TURN);
    return true;
  }

  private void acceptUpTo(int count) {
    try {
      for (int i = 0; i < count && listener.isOpen(); i++) {
        Pipe accepted = listener.accept();
        if (accepted == null) {
          return;
        }
        admit(accepted);
      }
    } catch (IOException e) {
      // Out of descriptors, most likely. The listener stays ready, so rest until the next tick.
      dropOldestStranger();
      listener.want(0);
      device.reactor().watch(this);
    }
  }

  private void admit(Pipe accepted) {
    if (strangers.size() == MAX_STRANGERS) {
      dropOldestStranger();
    }
    try {
      strangers.add(new Applicant(this, accepted));
    } catch (IOException e) {
      accepted.close();
    }
  }

  private void dropOldestStranger() {
    if (!strangers.isEmpty()) {
      strangers.getFirst().drop();
    }
  }

  @Override
  boolean tick(long nowNanos) {
    listener.want(Listener.INPUT);
    return false;
  }

  /** Reports a complete request, or rejects it if too many wait. */
  void introduce(Applicant applicant) {
    strangers.remove(applicant);
    if (requests.size() == MAX_REQUESTS) {
      applicant.turnAway();
    } else {
      requests.add(applicant);
      device.events().add(this, new Event.ConnectRequested(this, applicant));
    }
  }

  void forget(Applicant applicant) {
    strangers.remove(applicant);
    requests.remove(applicant);
  }

  TcpDevice device() {
    return device;
  }

  @Override
  public void close() {
    if (listener.isOpen()) {
      // Those in the kernel's backlog get a proper answer too, and not a reset.
      acceptUpTo(MAX_REQUESTS);
      List.copyOf(strangers).forEach(Applicant::turnAway);
      List.copyOf(requests).forEach(Applicant::turnAway);
      abort();
      device.reactor().releaseClosed();
      device.events().forget(this);
      device.dependents().remove(this);
    }
  }

  @Override
  void abort() {
    listener.close();
  }

  @Override
  public String toString() {
    return "the acceptor on port " + address.getPort();
  }
}
