package dev.twinwire.scenarios.conformance;

import dev.twinwire.scenarios.suite.Skip;
import dev.twinwire.spi.WorkRequest;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.IntFunction;

/** Sends and the receives that they fill. */
final class SendCases {
  /** Many packets, and more than a socket buffers. */
  static final int LARGE = 1 << 20;

  private SendCases() {}

  @Rule("A send fills the start of a receive and nothing else.")
  static void sendDelivers(End a, End b) {
    Buffer target = b.receive(1, 100);
    Buffer source = a.data(60);
    a.complete(source.send(2));
    target.slice(0, 60).expectCopyOf(source);
    b.received(1, 60);
    target.slice(60, 40).expectZeros();
    a.expectNoCompletion();
    b.expectNoCompletion();
  }

  @Rule("A send that announces more is delivered in order, whether or not more comes.")
  static void sendWithMoreToCome(End a, End b) {
    b.postReceives(Requests.emptyReceive(1));
    b.postReceives(Requests.emptyReceive(2));
    a.post(Requests.emptySend(3).withMoreToCome());
    a.post(Requests.emptySend(4));
    b.received(1, 0);
    b.received(2, 0);
    a.sent(3);
    a.sent(4);
    b.postReceives(Requests.emptyReceive(5));
    a.complete(Requests.emptySend(6).withMoreToCome());
    b.received(5, 0);
  }

  @Rule("A send of no bytes uses up a receive, which needs no memory.")
  static void sendZeroLength(End a, End b) {
    b.postReceives(Requests.emptyReceive(1));
    a.complete(Requests.emptySend(2));
    b.received(1, 0);
  }

  @Rule("Messages of every size around a packet's arrive whole.")
  static void sendPacketBoundaries(End a, End b) {
    int most = a.side().fit(2 * 4096 + 1);
    Buffer source = a.zeros(most);
    Buffer target = b.zeros(most);
    for (int boundary = 2; boundary < most; boundary *= 2) {
      for (int bytes = boundary - 1; bytes <= boundary + 1; bytes++) {
        Buffer message = source.slice(0, bytes).fill(a.rig().pattern(bytes));
        b.postReceives(target.receive(1));
        a.complete(message.send(2));
        b.received(1, bytes);
        target.slice(0, bytes).expectCopyOf(message);
      }
    }
  }

  @Rule("Large messages cross in both directions at once.")
  static void sendLargeBothWays(End a, End b) {
    int bytes = a.side().fit(LARGE);
    Buffer atA = a.receive(1, bytes);
    Buffer atB = b.receive(2, bytes);
    Buffer fromA = a.data(bytes);
    Buffer fromB = b.data(bytes);
    a.post(fromA.send(3));
    b.complete(fromB.send(4));
    a.sent(3);
    a.received(1, bytes);
    b.received(2, bytes);
    atA.expectCopyOf(fromB);
    atB.expectCopyOf(fromA);
  }

  @Rule("Sends use up receives in order, and complete in order, whatever their sizes.")
  static void sendKeepsOrder(End a, End b) {
    int count = a.side().depth();
    int most = a.side().fit(80_000) / count;
    Buffer source = a.data(count * most);
    Buffer target = b.zeros(count * most);
    IntFunction<Buffer> message = i -> source.slice(i * most, i % 2 == 0 ? most : 1);
    b.postReceives(Requests.numbered(count, i -> target.slice(i * most, most).receive(i)));
    a.post(Requests.numbered(count, i -> message.apply(i).send(i)));
    for (int i = 0; i < count; i++) {
      int bytes = message.apply(i).length();
      a.sent(i);
      b.received(i, bytes);
      target.slice(i * most, bytes).expectCopyOf(message.apply(i));
    }
  }

  @Rule("A send gathers and a receive scatters, each across regions and at its own boundaries.")
  static void sendScatterLists(End a, End b) {
    requireScatter(a);
    Buffer head = a.data(7);
    Buffer tail = a.data(93);
    Buffer first = b.zeros(30);
    Buffer second = b.zeros(80);
    b.postReceives(second.addTo(first.receive(1)));
    a.complete(tail.addTo(head.send(2)));
    b.received(1, 100);
    first.slice(0, 7).expectCopyOf(head);
    first.slice(7, 23).expectCopyOf(tail.slice(0, 23));
    second.slice(0, 70).expectCopyOf(tail.slice(23, 70));
    second.slice(70, 10).expectZeros();
  }

  @Rule("A scatter entry of no bytes adds nothing.")
  static void sendEmptyScatterEntry(End a, End b) {
    requireScatter(a);
    Buffer source = a.data(8);
    Buffer target = b.zeros(8);
    b.postReceives(target.addTo(target.slice(0, 0).receive(1)));
    a.complete(source.addTo(source.slice(0, 0).send(2)));
    b.received(1, 8);
    target.expectCopyOf(source);
  }

  @Rule("An immediate arrives as it was given, and only with its own message.")
  static void sendImmediate(End a, End b) {
    Buffer source = a.data(8);
    for (OptionalInt immediate :
        List.of(OptionalInt.of(0x8102_0304), OptionalInt.empty(), OptionalInt.of(0))) {
      Buffer target = b.receive(1, 8);
      WorkRequest request = source.send(2);
      immediate.ifPresent(request::withImmediate);
      a.complete(request);
      Check.equal("immediate", immediate, b.received(1, 8).immediate());
      target.expectCopyOf(source);
    }
  }

  @Rule("Inline data needs no region, and is copied during the post.")
  static void sendInline(End a, End b) {
    int bytes = requireInline(a);
    byte[] content = a.rig().pattern(bytes);
    MemorySegment memory = a.side().map(bytes + 3);
    memory.asSlice(3).copyFrom(MemorySegment.ofArray(content));
    // With no receive yet, the device has to send it again later.
    a.post(Requests.emptySend(2).inline(memory, 3, bytes));
    memory.fill((byte) 0);
    a.expectNoCompletion();
    Buffer target = b.receive(1, bytes);
    a.sent(2);
    b.received(1, bytes);
    target.expectHolds(content);
  }

  @Rule("An inline send ignores a scatter list with a wrong key.")
  static void sendInlineIgnoresKey(End a, End b) {
    int bytes = requireInline(a);
    Buffer source = a.data(bytes);
    Buffer target = b.receive(1, bytes);
    a.complete(source.withWrongKeys().send(2).inline(source.memory(), 0, bytes));
    b.received(1, bytes);
    target.expectCopyOf(source);
  }

  @Rule("Inline data above the limit is INVALID, and the connection stays up.")
  static void sendInlineAboveLimit(End a, End b) {
    int bytes = a.queuePair().maxInlineBytes() + 1;
    MemorySegment memory = a.side().map(bytes);
    Check.invalid(
        "too much inline data", () -> a.post(Requests.emptySend(1).inline(memory, 0, bytes)));
    a.expectReaches(b);
  }

  @Rule("An unsignaled send is delivered, and gives no completion.")
  static void sendUnsignaled(End a, End b) {
    Buffer target = b.receive(1, 8);
    Buffer source = a.data(8);
    a.post(source.send(2).unsignaled());
    b.received(1, 8);
    target.expectCopyOf(source);
    a.complete(Requests.probe(3));
  }

  static void requireScatter(End end) {
    Skip.unless(end.side().scatter() >= 2, "the device has no scatter lists");
  }

  /** Returns the inline limit. */
  static int requireInline(End end) {
    Skip.unless(end.queuePair().maxInlineBytes() > 0, "the device has no inline data");
    return end.queuePair().maxInlineBytes();
  }
}
