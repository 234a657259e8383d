package dev.twinwire.scenarios.trial;

import static dev.twinwire.scenarios.trial.Bench.MILLISECOND;
import static dev.twinwire.scenarios.trial.Bench.MOMENT;
import static dev.twinwire.scenarios.trial.Bench.SECOND;

import dev.twinwire.scenarios.conformance.Check;
import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.WorkStatus;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Handshakes with peers that are foreign, slow or too many. Each costs only its own connection. */
final class Openings {
  private static final long PATIENCE = 5 * SECOND;
  private static final long HANDSHAKE_TIME = 30 * SECOND;
  private static final int MOST_STRANGERS = 1024;
  private static final int MOST_REQUESTS = 4096;
  private static final byte[] NO_DATA = {};

  private final Bench bench;
  private final Nic nic;
  private final Acceptor acceptor;

  Openings(Bench bench) {
    this.bench = bench;
    nic = bench.nic();
    acceptor = nic.listen();
  }

  private Puppet client() {
    return Puppet.dial(bench, acceptor);
  }

  private Puppet applicant() {
    return client().greet(WireFrame.CONNECT, NO_DATA);
  }

  private ConnectRequest nextRequest() {
    return nic.take(Event.ConnectRequested.class).request();
  }

  /** Clients that open with something else are dropped at the first wrong byte. */
  void foreignClients() {
    for (int wrong = 0; wrong < Puppet.preamble().length - 1; wrong++) {
      byte[] start = Arrays.copyOf(Puppet.preamble(), wrong + 1);
      start[wrong] ^= (byte) (1 << bench.random.nextInt(Byte.SIZE));
      expectDropped(client().send(start));
    }
    for (WireFrame frame : badGreetings(WireFrame.CONNECT, WireFrame.ACCEPT, WireFrame.REJECT)) {
      expectDropped(client().send(Puppet.preamble()).send(frame));
    }
    Puppet other = client().send(otherVersion());
    other.expectEnd();
    // The answer is written once, and a socket may take none of it.
    for (int tries = 0; other.bytesRead() == 0; tries++) {
      Check.that(tries < 50, "a client of another version is not told this side's");
      other = client().send(otherVersion());
      other.expectEnd();
    }
    nic.expectNothing();

    Puppet hasty = applicant();
    ConnectRequest request = nextRequest();
    expectDropped(hasty.send(new WireFrame(bench.oneOf(WireFrame.CONNECT, WireFrame.PROBE))));
    QueuePair queuePair = nic.queuePair();
    request.accept(queuePair, NO_DATA);
    nic.take(Event.Unreachable.class);
    nic.post(queuePair, Nic.request().probe(1));
    nic.expect(1, WorkStatus.RETRY_EXCEEDED);
    expectOthersServed();
  }

  /** A server that answers with something else is unreachable, and the event says why. */
  void foreignServers() {
    for (WireFrame frame : badGreetings(WireFrame.ACCEPT, WireFrame.CONNECT, WireFrame.ACK)) {
      expectUnreachable(server().send(Puppet.preamble()).send(frame));
    }
    expectUnreachable(server().send(new byte[] {'H'}));
    byte[] preamble = otherVersion();
    String cause = expectUnreachable(server().send(preamble));
    Check.that(
        cause.contains("version " + Byte.toUnsignedInt(preamble[preamble.length - 1]))
            && cause.contains("version 1"),
        "the cause does not name both versions: " + cause);
    Puppet leaving = server();
    byte[] accept = new WireFrame(WireFrame.ACCEPT).payload(bench.noise(9)).toBytes();
    leaving
        .send(Puppet.preamble())
        .send(Arrays.copyOf(accept, bench.random.nextInt(accept.length)));
    leaving.flush().close();
    expectUnreachable(leaving);

    byte[] reason = Puppet.privateData(bench);
    server().greet(WireFrame.REJECT, reason).expectEnd();
    Event.Rejected rejected = nic.take(Event.Rejected.class);
    Check.that(
        !rejected.nobodyListens() && Arrays.equals(reason, rejected.privateData()),
        "a rejection arrives changed");
    nic.expectNothing();
  }

  private Puppet server() {
    return Puppet.dialedBy(bench, nic, nic.queuePair(), NO_DATA);
  }

  private List<WireFrame> badGreetings(int right, int wrong, int alsoWrong) {
    return List.of(
        new WireFrame(wrong),
        new WireFrame(alsoWrong),
        new WireFrame(bench.random.nextInt(WireFrame.NOT_READY, WireFrame.PROBE + 1)),
        new WireFrame(right).length(WireFrame.MAX_PRIVATE_BYTES + 1),
        new WireFrame(right).length(bench.oneOf(-1, Integer.MAX_VALUE, Integer.MIN_VALUE)));
  }

  private byte[] otherVersion() {
    byte[] preamble = Puppet.preamble();
    preamble[preamble.length - 1] = (byte) bench.oneOf(0, 2, 200);
    return preamble;
  }

  private String expectUnreachable(Puppet server) {
    server.expectEnd();
    server.close();
    return nic.take(Event.Unreachable.class).cause();
  }

  private void expectDropped(Puppet client) {
    Check.that(bench.run(MOMENT, client::hasEnded), "a client that broke the protocol stays");
    Check.equal("bytes sent to a client that broke the protocol", 0, client.bytesRead());
  }

  private void expectOthersServed() {
    Puppet client = applicant();
    byte[] reason = Puppet.privateData(bench);
    nextRequest().reject(reason);
    client.expect(new WireFrame(WireFrame.REJECT).payload(reason));
    client.expectEnd();
    nic.expectNothing();
  }

  /** A client has five seconds for its whole request, and then any time for the answer. */
  void slowClients() {
    bench.pass(bench.random.nextLong(SECOND));
    long start = bench.now();
    Puppet silent = client();
    Puppet slow = client();
    Puppet waiting = applicant();
    ConnectRequest request = nextRequest();
    for (int i = 0; i < 4; i++) {
      bench.pass(SECOND);
      slow.send(new byte[] {Puppet.preamble()[i]});
    }
    bench.expectAt("the drop of a slow client", start, PATIENCE, slow::hasEnded);
    expectDropped(silent);
    bench.pass(SECOND);
    request.accept(nic.queuePair(), NO_DATA);
    nic.rouse();
    waiting.expect(new WireFrame(WireFrame.ACCEPT));

    Puppet unfinished = client().send(Puppet.preamble());
    bench.pass(MOMENT);
    Puppet inBacklog = client();
    bench.sendUnheard();
    acceptor.close();
    nic.rouse();
    inBacklog.expect(new WireFrame(WireFrame.REJECT));
    unfinished.send(new WireFrame(WireFrame.CONNECT)).expect(new WireFrame(WireFrame.REJECT));
    nic.expectNothing();
  }

  /** A connect that gets no answer, or an accept that gets no confirmation, is given up. */
  void silentPeers() {
    QueuePair queuePair = nic.queuePair();
    long start = bench.now();
    switch (bench.random.nextInt(3)) {
      case 0 -> Puppet.dialedBy(bench, nic, queuePair, NO_DATA);
      case 1 -> {
        // No host of the simulation has this address.
        InetAddress nobody = InetAddress.ofLiteral("10.0.255.1");
        queuePair.connect(new InetSocketAddress(nobody, 1), NO_DATA);
      }
      default -> {
        applicant();
        nextRequest().accept(queuePair, NO_DATA);
        start = bench.now();
      }
    }
    bench.expectAt("Unreachable", start, HANDSHAKE_TIME, () -> !nic.events.isEmpty());
    nic.take(Event.Unreachable.class);
    bench.pass(PATIENCE + MOMENT);
    Check.equal("sockets, with the listener", 1, nic.sockets());
    nic.expectNothing();
  }

  /** A connect that is given up at any point reports nothing more, and leaves no socket. */
  void abandonedConnects() {
    Nic client = bench.nic();
    for (int i = 0; i < 8; i++) {
      QueuePair queuePair = client.queuePair();
      queuePair.connect(acceptor.address(), NO_DATA);
      bench.run(bench.random.nextInt(bench.oneOf(1, 40, 400)) * Bench.MICROSECOND, () -> false);
      bench
          .oneOf(List.<Runnable>of(queuePair::fail, queuePair::disconnect, queuePair::close))
          .run();
      client.rouse();
      bench.pass(MOMENT);
      if (nic.saw(Event.ConnectRequested.class)) {
        nextRequest().accept(nic.queuePair(), NO_DATA);
        nic.take(Event.Unreachable.class);
      }
      client.expectNothing();
      Check.equal("sockets, with the listener", 1, client.sockets() + nic.sockets());
    }
  }

  /** A listener that is out of descriptors makes room, rests, and goes on. */
  void noDescriptors() {
    Puppet stranger = client();
    bench.pass(MOMENT);
    bench.network.limitSockets(nic.node, nic.sockets());
    nic.queuePair().connect(acceptor.address(), NO_DATA);
    nic.take(Event.Unreachable.class);
    applicant();
    expectDropped(stranger);
    nic.expectNothing();
    bench.network.limitSockets(nic.node, Integer.MAX_VALUE);
    nextRequest().reject(NO_DATA);
    expectOthersServed();
  }

  /** Of too many silent clients, the oldest makes way. Those that have gone take no place. */
  void tooManyStrangers() {
    expectOthersServed();
    expectDropped(client().send(new byte[1]));
    Puppet oldest = client();
    bench.pass(MILLISECOND);
    List<Puppet> others = Stream.generate(this::client).limit(MOST_STRANGERS - 1).toList();
    bench.pass(MOMENT);
    Check.that(!oldest.hasEnded(), "a silent client is dropped while there is room");
    expectOthersServed();
    Check.that(oldest.hasEnded(), "too many silent clients stay");
    Check.that(others.stream().noneMatch(Puppet::hasEnded), "more than the oldest is dropped");
  }

  private void answerClientThatHasGone(Consumer<ConnectRequest> answer) {
    Puppet client = applicant();
    ConnectRequest request = nextRequest();
    client.close();
    bench.pass(MOMENT);
    answer.accept(request);
  }

  /** A request is rejected while too many wait, and answered ones take no place. */
  void tooManyRequests() {
    expectOthersServed();
    applicant();
    nextRequest().accept(nic.queuePair(), NO_DATA);
    answerClientThatHasGone(request -> request.reject(NO_DATA));
    answerClientThatHasGone(request -> {
      request.accept(nic.queuePair(), NO_DATA);
      nic.take(Event.Unreachable.class);
    });
    for (int asked = 0; asked < MOST_REQUESTS; ) {
      for (int i = 0; i < MOST_STRANGERS; i++, asked++) {
        applicant();
      }
      int wanted = asked;
      bench.until(wanted + " requests", () -> nic.events.size() == wanted);
    }
    applicant().expect(new WireFrame(WireFrame.REJECT));
    Check.equal("requests reported", MOST_REQUESTS, nic.events.size());
  }
}
