package dev.twinwire.scenarios.conformance;

import dev.twinwire.scenarios.suite.Skip;
import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.TransportException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/** Listening, connecting, accepting and rejecting. */
final class ConnectCases {
  private ConnectCases() {}

  @Rule("A request names its acceptor and its peer, and both ends are told once that it is up.")
  static void connectEstablishes(Rig rig) {
    End a = rig.a().end();
    End b = rig.b().end();
    Acceptor acceptor = rig.b().listen();
    Check.equal("listening address", rig.b().device().address(), acceptor.address().getAddress());
    Check.that(acceptor.address().getPort() != 0, "no port was chosen");
    a.queuePair().connect(acceptor.address(), Rig.NO_DATA);
    Event.ConnectRequested event = rig.b().next(Event.ConnectRequested.class);
    Check.equal("acceptor", acceptor, event.acceptor());
    Check.equal("peer", rig.a().device().address(), event.request().remoteAddress().getAddress());
    rig.a().expectNoEvent();
    event.request().accept(b.queuePair(), Rig.NO_DATA);
    a.awaitEstablished();
    b.awaitEstablished();
    rig.a().expectNoEvent();
    rig.b().expectNoEvent();
  }

  @Rule("A queue pair that tells its own address tells the one that its peer sees.")
  static void connectLocalAddress(Rig rig) {
    End a = rig.a().end();
    End b = rig.b().end();
    InetSocketAddress listening = rig.b().listen().address();
    a.queuePair().connect(listening, Rig.NO_DATA);
    ConnectRequest request = rig.b().nextRequest();
    request.accept(b.queuePair(), Rig.NO_DATA);
    InetSocketAddress accepted = b.queuePair().localAddress();
    Skip.unless(accepted != null, "the device does not tell");
    a.awaitEstablished();
    Check.equal("accepting end", listening, Objects.requireNonNull(accepted));
    Check.equal(
        "connecting end",
        request.remoteAddress(),
        Objects.requireNonNull(a.queuePair().localAddress()));
  }

  @Rule("Private data arrives with the request, followed by nothing but zeros.")
  static String connectPrivateData(Rig rig) {
    byte[] data = rig.pattern(5);
    byte[] arrived = rig.request(rig.a().end(), data).privateData();
    Check.padded(data, arrived);
    return arrived.length == data.length ? "not padded" : "padded to " + arrived.length;
  }

  @Rule("Connect and accept each carry as much private data as is advertised.")
  static void connectLongestPrivateData(Rig rig) {
    End a = rig.a().end();
    byte[] question = longestData(rig, 0);
    byte[] answer = longestData(rig, 0);
    ConnectRequest request = rig.request(a, question);
    Check.padded(question, request.privateData());
    request.accept(rig.b().end().queuePair(), answer);
    Check.padded(answer, a.awaitEstablished().privateData());
  }

  @Rule("One byte more of private data is INVALID, and the queue pair can still connect.")
  static void connectTooMuchPrivateData(Rig rig) {
    End a = rig.a().end();
    InetSocketAddress address = rig.b().listen().address();
    Check.invalid(
        "too much private data", () -> a.queuePair().connect(address, longestData(rig, 1)));
    rig.connect(a, rig.b().end());
  }

  @Rule("Connecting to a port where nobody listens is rejected, and says so.")
  static void connectNobodyListens(Rig rig) {
    End a = rig.a().end();
    Acceptor acceptor = rig.b().listen();
    InetSocketAddress address = acceptor.address();
    acceptor.close();
    a.queuePair().connect(address, Rig.NO_DATA);
    Check.that(a.awaitRejected().nobodyListens(), "the rejection blames a listener");
  }

  @Rule("A queue pair connects at most once.")
  static void connectOnlyOnce(End a, End b) {
    InetSocketAddress address = b.side().listen().address();
    Check.misuse("a second connect", () -> a.queuePair().connect(address, Rig.NO_DATA));
    Check.misuse("a connect after an accept", () -> b.queuePair().connect(address, Rig.NO_DATA));
    a.expectReaches(b);
  }

  @Rule("Two queue pairs of one device can connect to each other.")
  static void connectToItself(Rig rig) {
    End first = rig.a().end();
    End second = rig.a().end();
    rig.connect(first, second);
    Check.that(first.queuePair().number() != second.queuePair().number(), "numbers are not unique");
    first.expectReaches(second);
  }

  @Rule("A connection with a traffic class carries messages both ways.")
  static void connectWithTrafficClass(Rig rig) {
    End a = rig.a().end(spec -> spec.trafficClass(106));
    End b = rig.b().end();
    rig.connect(a, b);
    a.expectReaches(b);
    b.expectReaches(a);
  }

  @Rule("One acceptor holds several requests, which can be answered in any order.")
  static void connectSeveralAtOnce(Rig rig) {
    InetSocketAddress address = rig.b().listen().address();
    List<End> clients = List.of(rig.a().end(), rig.a().end());
    List<End> servers = List.of(rig.b().end(), rig.b().end());
    clients.get(0).queuePair().connect(address, new byte[] {0});
    clients.get(1).queuePair().connect(address, new byte[] {1});
    for (ConnectRequest request :
        List.of(rig.b().nextRequest(), rig.b().nextRequest()).reversed()) {
      request.accept(servers.get(request.privateData()[0]).queuePair(), Rig.NO_DATA);
    }
    for (int i = 0; i < clients.size(); i++) {
      clients.get(i).awaitEstablished();
      clients.get(i).expectReaches(servers.get(i));
    }
  }

  @Rule("Receives can be posted before connecting, and the acceptor may send at once.")
  static void acceptThenSendAtOnce(Rig rig) {
    End a = rig.a().end();
    End b = rig.b().end();
    Buffer target = a.receive(1, 8);
    Buffer source = b.data(8);
    rig.request(a, Rig.NO_DATA).accept(b.queuePair(), Rig.NO_DATA);
    b.complete(source.send(2));
    a.received(1, 8);
    target.expectCopyOf(source);
  }

  @Rule("An accept that throws leaves the request open to be rejected.")
  static void acceptFailureLeavesRequest(End used, End usedToo) {
    Rig rig = used.rig();
    End a = rig.a().end();
    QueuePair fresh = rig.b().end().queuePair();
    QueuePair foreign = rig.a().end().queuePair();
    ConnectRequest request = rig.request(a, Rig.NO_DATA);
    Check.misuse(
        "accepting with a used queue pair", () -> request.accept(usedToo.queuePair(), Rig.NO_DATA));
    Check.misuse(
        "accepting with another device's queue pair", () -> request.accept(foreign, Rig.NO_DATA));
    Check.invalid("too much private data", () -> request.accept(fresh, longestData(rig, 1)));
    request.reject(Rig.NO_DATA);
    a.awaitRejected();
    used.expectReaches(usedToo);
  }

  @Rule("A request is accepted only once.")
  static void acceptOnlyOnce(Rig rig) {
    End a = rig.a().end();
    End b = rig.b().end();
    QueuePair spare = rig.b().end().queuePair();
    ConnectRequest request = rig.request(a, Rig.NO_DATA);
    request.accept(b.queuePair(), Rig.NO_DATA);
    Check.misuse("a second accept", () -> request.accept(spare, Rig.NO_DATA));
    a.awaitEstablished();
    a.expectReaches(b);
  }

  @Rule("A rejection carries its private data, and does not claim that nobody listens.")
  static void rejectWithPrivateData(Rig rig) {
    End a = rig.a().end();
    byte[] reason = longestData(rig, 0);
    rig.request(a, Rig.NO_DATA).reject(reason);
    Event.Rejected rejected = a.awaitRejected();
    Check.that(!rejected.nobodyListens(), "the rejection says that nobody listens");
    Check.padded(reason, rejected.privateData());
  }

  @Rule("Rejecting a peer that has gone is harmless.")
  static void rejectAfterPeerLeft(Rig rig) {
    End a = rig.a().end();
    ConnectRequest request = rig.request(a, Rig.NO_DATA);
    a.queuePair().close();
    rig.settle();
    request.reject(Rig.NO_DATA);
    rig.a().expectNoEvent();
  }

  @Rule("Listening on a taken port fails with ADDRESS_IN_USE, until it is given up.")
  static void listenOnTakenPort(Rig rig) {
    Acceptor first = rig.b().listen();
    int port = first.address().getPort();
    Device device = rig.b().device();
    Check.refused(
        "a taken port",
        () -> rig.own(device.listen(port)),
        TransportException.Reason.ADDRESS_IN_USE);
    first.close();
    Check.equal("port", port, rig.own(device.listen(port)).address().getPort());
  }

  @Rule("Closing an acceptor rejects the requests not yet answered, and leaves connections up.")
  static void listenEndsWithRejections(Rig rig) {
    End a = rig.a().end();
    End b = rig.b().end();
    End late = rig.a().end();
    Acceptor acceptor = rig.b().listen();
    a.queuePair().connect(acceptor.address(), Rig.NO_DATA);
    rig.b().nextRequest().accept(b.queuePair(), Rig.NO_DATA);
    a.awaitEstablished();
    late.queuePair().connect(acceptor.address(), Rig.NO_DATA);
    rig.b().nextRequest();
    acceptor.close();
    late.awaitRejected();
    a.expectReaches(b);
  }

  @Rule("No request is returned for an acceptor that has been closed, and its sender is told.")
  static void listenUnheardAfterClose(Rig rig) {
    End a = rig.a().end();
    Acceptor acceptor = rig.b().listen();
    a.queuePair().connect(acceptor.address(), Rig.NO_DATA);
    // The request gets to B's device, which nobody polls meanwhile.
    for (int i = 0; i < 20; i++) {
      rig.a().poll();
      rig.host().park(Duration.ofMillis(1).toNanos(), () -> "the request to arrive");
    }
    acceptor.close();
    rig.until(
        "the connect to end",
        () -> rig.a().saw(Event.Rejected.class) || rig.a().saw(Event.Unreachable.class));
    rig.b().expectNoEvent();
  }

  private static byte[] longestData(Rig rig, int extra) {
    return rig.pattern(rig.a().limits().maxPrivateDataBytes() + extra);
  }
}
