package dev.twinwire.scenarios.named;

import static dev.twinwire.scenarios.named.Units.MIB;
import static dev.twinwire.scenarios.named.Units.SMALL;

import dev.twinwire.Status;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.core.wire.Greeting;
import dev.twinwire.core.wire.Wire;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Link;
import dev.twinwire.scenarios.harness.Need;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Op;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Scenario;
import dev.twinwire.scenarios.harness.Side;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Trait;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A peer that does not keep to the protocol. */
final class BadPeers {
  private final Cluster cluster;
  private final Node server;
  private final Link bystander;
  private final Backend rogueHost;
  private final List<Side> accepted = new ArrayList<>();
  private final InetSocketAddress address;

  private BadPeers(Cluster cluster) {
    this.cluster = cluster;
    server = cluster.node("server", s -> s.connectTimeout(cluster.beat().multipliedBy(10)));
    bystander = cluster.node("bystander").connect(server);
    rogueHost = cluster.host("raw peer");
    address = server.worker().listen(0, in -> accepted.add(server.adopt(in.accept()))).address();
  }

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "malformed-frames",
            "a truncated, oversized, misplaced or random frame closes that endpoint alone",
            cluster -> new BadPeers(cluster).frames()),
        Scenario.of(
            "bad-handshake",
            "garbage, another protocol version or silence costs only that connection",
            cluster -> new BadPeers(cluster).handshakes()),
        Scenario.of(
            "packets-cut-short",
            "peers that break off in mid-packet do not use up the shared receive buffers",
            BadPeers::cutShort,
            Need.SHARED_RECEIVES));
  }

  private static void cutShort(Cluster cluster) {
    Node server = cluster.node("server", settings -> settings.sharedReceiveBuffers(2));
    Link quiet = cluster.node("quiet", settings -> settings.packetWindow(2)).connect(server);
    Backend host = cluster.host("raw peer");
    for (int i = 0; i < 4; i++) {
      try (RawPeer peer = new RawPeer(cluster, host)) {
        peer.connect(server.address(), peer.greeting());
        peer.send(peer.packet(out -> out.hello(new byte[0], 0, 0)));
        peer.sendHalfAPacket();
      }
      cluster.until("the server to let it go", () -> server.statistics().endpoints() == 1);
    }
    quiet.a().node().connect(server.address());
    if (server.has(Trait.LOSES_SHARED_RECEIVES)) {
      cluster.until(
          "the buffers to come back",
          () -> server.inspection().hits(Probe.LOST_RECEIVE_RECLAIMED) > 0);
    }
    quiet.verifyUsable();
  }

  private void frames() {
    Map<String, Offences.Offence> offences = Offences.all();
    int random = cluster.iterations("random packets", 20, 3);
    for (int i = 0; i < random; i++) {
      int key = i;
      offences.put(
          "random frames " + key,
          (peer, _) -> {
            MemorySegment packet = Offences.message(peer, 30 + 7 * key % 900);
            Payload.fill(packet.asSlice(Wire.PACKET_HEADER_BYTES), key);
            return packet;
          });
    }
    bystander.verifyUsable();
    long before = server.statistics().bufferBytes();
    offences.forEach(this::commit);
    Check.atMost(before + MIB, server.statistics().bufferBytes(), "bytes of buffers");
    bystander.verifyUsable();
  }

  /** Behaves well at first, which shows that it is the offence that ends the connection. */
  private void commit(String name, Offences.Offence offence) {
    try (RawPeer peer = new RawPeer(cluster, rogueHost)) {
      Event outcome = peer.connect(address, peer.greeting());
      Check.that(outcome instanceof Event.Established, "a proper greeting is accepted");
      peer.send(peer.packet(out -> out.hello(new byte[0], 0, 0)));
      peer.until("the server to accept", () -> !accepted.isEmpty());
      Side side = accepted.removeFirst();
      MemorySegment into = Payload.blank(SMALL);
      Op good = side.receive(7, into);
      peer.send(Offences.message(peer, SMALL));
      good.done();
      Payload.verify(into, SMALL);

      Op next = side.receive(7, Payload.guard(into));
      peer.send(offence.prepare(peer, side));
      peer.until("the endpoint to fail after " + name, next::hasEnded);
      Check.equal(Status.PEER_FAILED, next.await().status(), "a receive after " + name);
      Payload.verifyUntouched(into);
      side.awaitClosed();
    }
    bystander.transfer(Payload.blank(SMALL), Payload.blank(SMALL), name.length());
  }

  private void handshakes() {
    List<Function<RawPeer, byte[]>> greetings =
        List.of(
            _ -> new byte[0],
            _ -> "GET / HTTP/1.1\r\n\r\n".getBytes(StandardCharsets.US_ASCII),
            _ -> new Greeting(2, Integer.MAX_VALUE, 1, 0, 0, 1, 1).toBytes(),
            peer -> {
              byte[] greeting = peer.greeting();
              greeting[Integer.BYTES]++;
              return greeting;
            });
    for (Function<RawPeer, byte[]> greeting : greetings) {
      try (RawPeer peer = new RawPeer(cluster, rogueHost)) {
        Event outcome = peer.connect(address, greeting.apply(peer));
        Check.that(outcome instanceof Event.Rejected, "a bad greeting is rejected");
      }
    }
    try (RawPeer mute = new RawPeer(cluster, rogueHost)) {
      Check.that(
          mute.connect(address, mute.greeting()) instanceof Event.Established, "it connects");
      Check.equal(2, server.statistics().endpoints(), "endpoints during the handshake");
      mute.until("the mute peer to be dropped", () -> server.statistics().endpoints() == 1);
    }
    Check.equal(List.of(), accepted, "connections that the hook saw");
    bystander.verifyUsable();
  }
}
