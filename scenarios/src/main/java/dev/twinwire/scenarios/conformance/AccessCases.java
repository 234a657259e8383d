package dev.twinwire.scenarios.conformance;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.lang.foreign.MemorySegment;
import java.util.Set;
import java.util.function.Supplier;

/** Keys, rights and bounds. */
final class AccessCases {
  private AccessCases() {}

  @Rule("A write with a wrong key fails both ends, and the rest is flushed.")
  static String accessWrongKey(End a, End b) {
    Buffer source = a.data(8);
    Buffer target = b.zeros(8);
    a.post(source.writeTo(1, target.withWrongKeys()), source.writeTo(2, target));
    a.sent(1, WorkStatus.REMOTE_ACCESS_ERROR);
    a.sent(2, WorkStatus.FLUSHED);
    a.expectFailed();
    b.expectFailed();
    a.rig().settle();
    target.expectZeros();
    return b.side().saw(Event.QueuePairFailed.class) ? "QueuePairFailed" : "no event";
  }

  @Rule("An unsignaled request that fails gives a completion all the same.")
  static void accessErrorUnsignaled(End a, End b) {
    expectRefused(a, b, a.data(8).writeTo(1, b.zeros(8).withWrongKeys()).unsignaled());
  }

  @Rule("A closed region's key is refused, also when its memory has a new key.")
  static void accessRevokedKey(End a, End b) {
    Buffer source = a.data(8);
    Buffer target = b.zeros(8);
    a.complete(source.writeTo(1, target));
    target.region().close();
    target.memory().fill((byte) 0);
    Access[] rights = {Access.LOCAL_WRITE, Access.REMOTE_WRITE};
    Buffer again = b.side().register(target.memory(), rights);
    if (again.remoteKey() == target.remoteKey()) {
      // mlx5 hands out the key that was freed last. While that is taken, it must choose another.
      b.side().register(target.memory(), rights);
      again.region().close();
    }
    expectRefused(a, b, source.writeTo(2, target));
    target.expectZeros();
  }

  @Rule("A closed region for peers stays out of reach when the same memory is registered again.")
  static void accessRevokedForPeers(End a, End b) {
    Buffer source = a.data(8);
    MemorySegment memory = b.side().map(16).asSlice(8);
    Set<Access> rights = Set.of(Access.LOCAL_WRITE, Access.REMOTE_WRITE);
    Supplier<Buffer> register =
        () -> Buffer.of(memory, b.rig().own(b.side().domain().registerForPeers(memory, rights)));
    Buffer first = register.get();
    first.region().close();
    Buffer second = register.get();
    a.complete(source.writeTo(1, second));
    second.expectCopyOf(source);
    memory.fill((byte) 0);
    expectRefused(a, b, source.writeTo(2, first));
    second.expectZeros();
  }

  @Rule("Once a region is closed, a write that is under way no longer touches it.")
  static void accessRevokedInFlight(End a, End b) {
    Buffer source = a.data(a.side().fit(SendCases.LARGE));
    Buffer target = b.zeros(source.length());
    a.post(source.writeTo(1, target));
    a.rig().until("the write to start", () -> target.word() != 0);
    target.region().close();
    target.memory().fill((byte) 0);
    Check.oneOf(a.sends().next(1).status(), WorkStatus.SUCCESS, WorkStatus.REMOTE_ACCESS_ERROR);
    a.rig().settle();
    target.expectZeros();
  }

  @Rule("A write needs the remote write right.")
  static void accessWriteWithoutRight(End a, End b) {
    Buffer target = b.side().restricted(8, Access.LOCAL_WRITE, Access.REMOTE_READ);
    expectRefused(a, b, a.data(8).writeTo(1, target));
    target.expectZeros();
  }

  @Rule("A read needs the remote read right.")
  static void accessReadWithoutRight(End a, End b) {
    Buffer secret = b.side().restricted(8, Access.LOCAL_WRITE, Access.REMOTE_WRITE);
    Buffer target = a.zeros(8);
    expectRefused(a, b, target.readFrom(1, secret.fill(a.rig().pattern(8))));
    target.expectZeros();
  }

  @Rule("A write that ends one byte past its region is refused.")
  static void accessWritePastEnd(End a, End b) {
    Buffer page = b.zeros(128);
    Buffer target =
        b.side().register(page.memory().asSlice(0, 64), Access.LOCAL_WRITE, Access.REMOTE_WRITE);
    expectRefused(a, b, a.data(64).writeTo(1, target.shifted(1)));
    page.slice(64, 64).expectZeros();
  }

  @Rule("A read that starts one byte before its region is refused.")
  static void accessReadBeforeStart(End a, End b) {
    Buffer source = b.side().register(b.data(128).memory().asSlice(64), Access.REMOTE_READ);
    Buffer target = a.zeros(8);
    expectRefused(a, b, target.readFrom(1, source.shifted(-1)));
    target.expectZeros();
  }

  @Rule("A region's key works from every connection of its domain.")
  static void accessFromSameDomain(End a, End b) {
    Buffer target = b.zeros(16);
    Buffer source = a.data(16);
    End second = a.side().end();
    a.rig().connect(second, b.side().end());
    a.complete(source.slice(0, 8).writeTo(1, target));
    second.complete(source.slice(8, 8).writeTo(2, target.shifted(8)));
    target.expectCopyOf(source);
  }

  @Rule("A region's key is refused on a connection of another domain.")
  static void accessFromOtherDomain(End a, End b) {
    Buffer target = inOtherDomain(b.side());
    expectRefused(a, b, a.data(8).writeTo(1, target));
    target.expectZeros();
  }

  @Rule("A send with a wrong local key fails, and delivers nothing.")
  static String accessWrongLocalKey(End a, End b) {
    return expectLocalFailure(a, b, a.data(8).withWrongKeys());
  }

  @Rule("A send that ends past its local region fails, and delivers nothing.")
  static void accessLocalPastEnd(End a, End b) {
    expectLocalFailure(a, b, a.data(8).shifted(1));
  }

  @Rule("A send with a local key of another domain fails, and delivers nothing.")
  static void accessLocalOtherDomain(End a, End b) {
    expectLocalFailure(a, b, inOtherDomain(a.side()));
  }

  @Rule("A receive into a region without local write fails both ends, and changes nothing.")
  static String accessReceiveWithoutRight(End a, End b) {
    // Too long to travel in a completion, from which a driver copies without looking at the key.
    Buffer target = b.side().restricted(128);
    b.postReceives(target.receive(1));
    String sender =
        Check.oneOf(
            a.attempt(a.data(target.length()).send(2)),
            WorkStatus.REMOTE_OPERATION_ERROR,
            WorkStatus.REMOTE_ACCESS_ERROR);
    String receiver =
        Check.oneOf(
            b.receives().next(1).status(),
            WorkStatus.LOCAL_PROTECTION_ERROR,
            WorkStatus.LOCAL_OPERATION_ERROR);
    b.expectFailed();
    target.expectZeros();
    return sender + ", " + receiver;
  }

  @Rule("A receive that ends past its region takes a message that stays within it, or fails.")
  static String accessReceivePastEnd(End a, End b) {
    Buffer page = b.zeros(256);
    b.postReceives(
        b.side().register(page.memory().asSlice(0, 255), Access.LOCAL_WRITE).shifted(1).receive(1));
    a.post(a.data(128).send(2));
    WorkStatus status = b.receives().next(1).status();
    page.slice(129, 127).expectZeros();
    return Check.oneOf(
        status,
        WorkStatus.SUCCESS,
        WorkStatus.LOCAL_PROTECTION_ERROR,
        WorkStatus.LOCAL_OPERATION_ERROR);
  }

  @Rule("A read into a region without local write fails, and changes nothing.")
  static void accessReadIntoReadOnly(End a, End b) {
    Buffer target = a.side().restricted(8);
    Check.oneOf(
        a.attempt(target.readFrom(1, b.data(8))),
        WorkStatus.LOCAL_PROTECTION_ERROR,
        WorkStatus.FLUSHED);
    a.expectFailed();
    target.expectZeros();
  }

  /** Expects a remote access error that leaves both ends in the error state. */
  static void expectRefused(End from, End to, WorkRequest request) {
    from.post(request);
    from.sent(request.id(), WorkStatus.REMOTE_ACCESS_ERROR);
    from.expectFailed();
    to.expectFailed();
  }

  private static String expectLocalFailure(End a, End b, Buffer source) {
    Buffer target = b.receive(1, 8);
    String outcome =
        Check.oneOf(
            a.attempt(source.send(2)), WorkStatus.LOCAL_PROTECTION_ERROR, WorkStatus.FLUSHED);
    a.expectFailed();
    b.expectNoCompletion();
    target.expectZeros();
    return outcome;
  }

  private static Buffer inOtherDomain(Side side) {
    MemorySegment memory = side.map(8);
    Domain other = side.rig().own(side.device().createDomain());
    return Buffer.of(
        memory,
        side.rig().own(other.register(memory, Set.of(Access.LOCAL_WRITE, Access.REMOTE_WRITE))));
  }
}
