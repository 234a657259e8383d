package dev.twinwire.tcp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.spi.Event;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.QueuePair;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** The ports of a device that has an address of its own, as plain sockets see them. */
@EnabledOnOs(OS.LINUX)
class LocalPortsTest {
  private static final InetAddress LOCAL = InetAddress.ofLiteral("127.0.0.2");
  private static final int CONNECTIONS = 200;

  @AutoClose private final Node node = new Node(Host.system(), LOCAL);
  @AutoClose private final ServerSocket peer = listen();

  LocalPortsTest() throws IOException {}

  @Test
  void aSocketThatReachesItselfFindsNobodyAndLeavesThePortFree() throws IOException {
    InetSocketAddress onlyKnownPort;
    try (QueuePair _ = dial(peer);
        Socket accepted = peer.accept()) {
      onlyKnownPort = (InetSocketAddress) accepted.getRemoteSocketAddress();
      accepted.setSoLinger(true, 0);
    }
    // This is free once the reset has been read, and the next connection leaves from it.
    Rig.drive(node::step, () -> isFree(onlyKnownPort));
    node.events.clear();

    node.queuePair(spec -> spec).connect(onlyKnownPort, new byte[0]);
    Rig.drive(node::step, () -> !node.events.isEmpty());

    assertThat(node.events)
        .singleElement()
        .isInstanceOfSatisfying(Event.Rejected.class, e -> assertThat(e.nobodyListens()).isTrue());
    assertThat(isFree(onlyKnownPort)).isTrue();
  }

  @Test
  void shortConnectionsToOnePeerTakeFewPorts() throws IOException {
    Set<Integer> ports = new HashSet<>();
    for (int i = 0; i < CONNECTIONS; i++) {
      QueuePair queuePair = dial(peer);
      try (Socket accepted = peer.accept()) {
        assertThat(accepted.getInetAddress()).isEqualTo(LOCAL);
        ports.add(accepted.getPort());
        // The end that closes first is left in TIME_WAIT.
        node.step();
        queuePair.close();
        accepted.getInputStream().readAllBytes();
      }
      node.step();
    }
    assertThat(ports.size()).isLessThan(CONNECTIONS / 10);
  }

  @Test
  void portsThatOnePeerHoldsServeAnother() throws IOException {
    Set<Integer> held = new HashSet<>();
    for (int i = 0; i < CONNECTIONS; i++) {
      dial(peer);
      Socket accepted = peer.accept();
      node.closeWith(() -> Sockets.close(accepted));
      held.add(accepted.getPort());
    }
    assertThat(held).hasSize(CONNECTIONS);

    try (ServerSocket other = listen();
        QueuePair _ = dial(other);
        Socket accepted = other.accept()) {
      assertThat(held).contains(accepted.getPort());
    }
  }

  private QueuePair dial(ServerSocket server) {
    QueuePair queuePair = node.queuePair(spec -> spec);
    queuePair.connect((InetSocketAddress) server.getLocalSocketAddress(), new byte[0]);
    return queuePair;
  }

  private static ServerSocket listen() throws IOException {
    ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    server.setSoTimeout(30_000);
    return server;
  }

  /** Without SO_REUSEADDR, so that a socket in TIME_WAIT counts too. */
  private static boolean isFree(InetSocketAddress address) {
    try (ServerSocket server = new ServerSocket()) {
      server.setReuseAddress(false);
      server.bind(address);
      return true;
    } catch (IOException _) {
      return false;
    }
  }
}
