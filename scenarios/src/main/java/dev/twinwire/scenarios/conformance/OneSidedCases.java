package dev.twinwire.scenarios.conformance;

import dev.twinwire.spi.Access;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.OptionalInt;

/** Writes, reads and probes that succeed, and their order. */
final class OneSidedCases {
  private OneSidedCases() {}

  @Rule("A write has landed when it completes, changes only its range, and is unseen by the peer.")
  static void writeLands(End a, End b) {
    b.receive(1, 8);
    Buffer source = a.data(33);
    Buffer target = b.zeros(64);
    a.complete(source.writeTo(2, target.slice(5, 33)));
    target.slice(5, 33).expectCopyOf(source);
    target.slice(0, 5).expectZeros();
    target.slice(38, 26).expectZeros();
    b.expectNoCompletion();
  }

  @Rule("A large write fills a region to its last byte.")
  static void writeLarge(End a, End b) {
    Buffer source = a.data(a.side().fit(SendCases.LARGE + 1));
    Buffer target = b.zeros(source.length());
    a.complete(source.writeTo(1, target));
    target.expectCopyOf(source);
  }

  @Rule("A write gathers from several regions.")
  static void writeGathers(End a, End b) {
    SendCases.requireScatter(a);
    Buffer head = a.data(9);
    Buffer tail = a.data(31);
    Buffer target = b.zeros(40);
    a.complete(tail.addTo(head.writeTo(1, target)));
    target.slice(0, 9).expectCopyOf(head);
    target.slice(9, 31).expectCopyOf(tail);
  }

  @Rule("A write can carry inline data.")
  static void writeInline(End a, End b) {
    int bytes = SendCases.requireInline(a);
    byte[] content = a.rig().pattern(bytes);
    MemorySegment memory = a.side().map(bytes).copyFrom(MemorySegment.ofArray(content));
    Buffer target = b.zeros(bytes);
    a.post(
        Requests.blank().write(1, target.address(), target.remoteKey()).inline(memory, 0, bytes));
    memory.fill((byte) 0);
    a.sent(1);
    target.expectHolds(content);
  }

  @Rule(
      "A write with an immediate uses up a receive, which reports the write's length but stays empty.")
  static void writeImmediate(End a, End b) {
    Buffer unused = b.receive(1, 8);
    Buffer source = a.data(100);
    Buffer target = b.zeros(100);
    a.post(source.writeTo(2, target).withImmediate(0xCAFE_0001));
    Check.equal("immediate", OptionalInt.of(0xCAFE_0001), b.received(1, 100).immediate());
    target.expectCopyOf(source);
    unused.expectZeros();
    a.sent(2);
  }

  @Rule("A write with an immediate waits for a receive, even if it has no bytes.")
  static void writeImmediateNeedsReceive(End a, End b) {
    a.post(Requests.blank().write(1, 0, 0).withImmediate(7));
    a.expectNoCompletion();
    b.postReceives(Requests.emptyReceive(2));
    a.sent(1);
    Check.equal("immediate", OptionalInt.of(7), b.received(2, 0).immediate());
  }

  @Rule("A write of no bytes succeeds with any key.")
  static void writeZeroLengthWrongKey(End a, End b) {
    Buffer wrong = b.zeros(8).withWrongKeys();
    a.complete(Requests.blank().write(1, wrong.address(), wrong.remoteKey()));
    a.expectReaches(b);
  }

  @Rule("A send is received only after earlier writes have landed.")
  static void writeBeforeSend(End a, End b) {
    Buffer source = a.data(a.side().fit(100_000));
    Buffer target = b.zeros(source.length());
    b.postReceives(Requests.emptyReceive(1));
    a.post(source.writeTo(2, target).unsignaled(), Requests.emptySend(3));
    b.received(1, 0);
    target.expectCopyOf(source);
    a.sent(3);
  }

  @Rule("A read fills only its range, needs no right but remote read, and is unseen by the peer.")
  static void readFetches(End a, End b) {
    b.receive(1, 8);
    Buffer source = b.side().restricted(64, Access.REMOTE_READ).fill(a.rig().pattern(64));
    Buffer target = a.zeros(64);
    a.complete(target.slice(3, 33).readFrom(2, source.slice(31, 33)));
    target.slice(3, 33).expectCopyOf(source.slice(31, 33));
    target.slice(0, 3).expectZeros();
    target.slice(36, 28).expectZeros();
    b.expectNoCompletion();
  }

  @Rule("A large read fetches a region to its last byte.")
  static void readLarge(End a, End b) {
    Buffer source = b.data(a.side().fit(SendCases.LARGE + 1));
    Buffer target = a.zeros(source.length());
    a.complete(target.readFrom(1, source));
    target.expectCopyOf(source);
  }

  @Rule("A read scatters over several regions.")
  static void readScatters(End a, End b) {
    SendCases.requireScatter(a);
    Buffer source = b.data(40);
    Buffer head = a.zeros(9);
    Buffer tail = a.zeros(31);
    a.complete(tail.addTo(head.readFrom(1, source)));
    head.expectCopyOf(source.slice(0, 9));
    tail.expectCopyOf(source.slice(9, 31));
  }

  @Rule("A read of no bytes succeeds.")
  static void readZeroLength(End a, End b) {
    Buffer source = b.data(8);
    a.complete(Requests.blank().read(1, source.address(), source.remoteKey()));
  }

  @Rule("A read sees an earlier write of its queue pair.")
  static void readAfterWrite(End a, End b) {
    Buffer source = a.data(a.side().fit(20_000));
    Buffer remote = b.zeros(source.length());
    Buffer target = a.zeros(source.length());
    a.post(source.writeTo(1, remote), target.readFrom(2, remote));
    a.sent(1);
    a.sent(2);
    target.expectCopyOf(source);
  }

  @Rule("A full queue of reads completes in order, in both directions.")
  static void readManyInOrder(End a, End b) {
    for (List<End> ends : List.of(List.of(a, b), List.of(b, a))) {
      End reader = ends.getFirst();
      int count = reader.side().depth();
      Buffer source = ends.getLast().data(count * 8);
      Buffer target = reader.zeros(count * 8);
      reader.post(
          Requests.numbered(
              count, i -> target.slice(i * 8, 8).readFrom(i, source.slice(i * 8, 8))));
      for (int i = 0; i < count; i++) {
        reader.sent(i);
      }
      target.expectCopyOf(source);
    }
  }

  @Rule("A fenced send carries what an earlier read fetched.")
  static void fenceWaitsForRead(End a, End b) {
    Buffer source = b.data(a.side().fit(20_000));
    Buffer relay = a.zeros(source.length());
    Buffer target = b.receive(1, source.length());
    a.post(relay.readFrom(2, source), relay.send(3).fenced());
    a.sent(2);
    a.sent(3);
    b.received(1, source.length());
    target.expectCopyOf(source);
  }

  @Rule("A fenced write does not change what an earlier read returns.")
  static void fenceProtectsRead(End a, End b) {
    Buffer remote = b.data(a.side().fit(100_000));
    byte[] before = remote.bytes();
    Buffer target = a.zeros(remote.length());
    Buffer update = a.data(8);
    Buffer last = remote.slice(remote.length() - 8, 8);
    a.post(target.readFrom(1, remote), update.writeTo(2, last).fenced());
    a.sent(1);
    a.sent(2);
    target.expectHolds(before);
    last.expectCopyOf(update);
  }

  @Rule("A probe of a live peer succeeds, unseen by it.")
  static void probeLivePeer(End a, End b) {
    b.receive(1, 8);
    a.complete(Requests.probe(2));
    b.expectNoCompletion();
    b.side().expectNoEvent();
  }
}
