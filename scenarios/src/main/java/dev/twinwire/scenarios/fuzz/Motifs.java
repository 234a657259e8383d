package dev.twinwire.scenarios.fuzz;

import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Handler;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.MemoryKind;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Short runs of steps that belong together, for what needs several things to coincide and so is too
 * rare when each step is drawn by itself. They use only the verbs that the script has.
 */
final class Motifs {
  private static final long MILLISECOND = 1_000_000;

  /** No other step uses this tag, so that a motif's send usually meets its own receive. */
  private static final long TAG = 9;

  /** No other step uses this link, so that breaking it leaves their traffic alone. */
  private static final long SPARE_LINK = 3;

  /** A longer packet reaches its buffer in pieces. */
  private static final int MTU = 4096;

  private final Dice dice;
  private final Header header;
  private final boolean simulated;
  private final Sizes sizes;
  private final Predicate<Verb> mayUse;
  private final CallStyle calls;
  private final Function<Step.Builder, Step> script;

  Motifs(
      Dice dice,
      Header header,
      boolean simulated,
      Sizes sizes,
      Predicate<Verb> mayUse,
      CallStyle calls,
      Function<Step.Builder, Step> script) {
    this.dice = dice;
    this.header = header;
    this.simulated = simulated;
    this.sizes = sizes;
    this.mayUse = mayUse;
    this.calls = calls;
    this.script = script;
  }

  void play(String sender, String receiver) {
    if (header.device() == Header.Profile.RXE
        && simulated
        && header.settingsOf(receiver).build().packetBytes() > MTU
        && dice.oneIn(2)) {
      breakInMidPacket(sender, receiver);
    }
    if (header.device() == Header.Profile.RXE
        && header.settingsOf(receiver).build().sharedReceiveBuffers() == 1
        && dice.oneIn(2)) {
      bindBehindRetry(sender, receiver);
    }
    switch (dice.below(19)) {
      case 0 -> reuseAddress(sender, receiver);
      case 1 -> confirmIntoTheVoid(sender, receiver);
      case 2 -> freezeHandshake(sender, receiver);
      case 3 -> crossGoodbye(sender, receiver);
      case 4 -> endTooSoon(sender, receiver);
      case 5 -> crowd(receiver);
      case 6 -> endWhileMemoryIsLate(sender, receiver);
      case 7 -> outstayCaller(sender, receiver);
      case 8 -> outliveKey(sender, receiver);
      case 9 -> burstAtSleeper(sender, receiver);
      case 10 -> outliveOwner(sender, receiver);
      case 11 -> outwaitSender(sender, receiver);
      case 12, 13 -> trickle(sender, receiver);
      case 14 -> refuseBatch(sender, receiver);
      default -> interruptTransfer(sender, receiver);
    }
  }

  /** A transfer is given up half-way, perhaps while one side has frozen. */
  private void interruptTransfer(String sender, String receiver) {
    long size = dice.oneIn(3) ? sizes.largestEager() : sizes.largest();
    boolean frees = mayUse.test(Verb.FREE) && dice.oneIn(2);
    MemoryKind kind = frees && !dice.oneIn(3) ? MemoryKind.ARENA : MemoryKind.POOL;
    Step send = add(send(sender, receiver, size).with(Field.MEMORY, kind));
    // A receive that finds its message waiting has matched, and the sender does not know yet.
    boolean justMatched = dice.oneIn(3);
    if (justMatched) {
      add(Step.of(Verb.SETTLE));
    }
    boolean claims = mayUse.test(Verb.CLAIM) && dice.oneIn(2);
    Step receive =
        add(
            claims
                ? inbox(Verb.CLAIM, receiver, sender)
                : receive(receiver, sender, size).with(Field.MEMORY, kind));
    if (!justMatched) {
      add(Step.of(Verb.STEP).with(Field.COUNT, 3 + dice.magnitude(60)));
    }
    Verb freeze = dice.oneIn(3) ? Verb.PAUSE : Verb.STALL;
    long nanos = dice.between(100, 900) * MILLISECOND;
    boolean frozen = mayUse.test(Verb.STALL) && mayUse.test(freeze);
    if (frozen) {
      add(
          Step.of(freeze)
              .with(Field.NODE, dice.oneIn(4) ? receiver : sender)
              .with(Field.TIME, nanos));
    }
    String victim = (claims || dice.oneIn(frozen ? 6 : 2) ? send : receive).word(Field.AS);
    add(
        frees
            ? Step.of(Verb.FREE).with(Field.BLOCK, victim)
            : Step.of(Verb.CANCEL).with(Field.REQUEST, victim));
    if (frozen) {
      // The checkers take two freezes for one, unless there is a gap.
      add(Step.of(Verb.RUN).with(Field.TIME, nanos + 60 * MILLISECOND));
    }
  }

  /** A matched receive is cancelled while its sender stands still, but not for the whole grace. */
  private void outwaitSender(String sender, String receiver) {
    if (!simulated || !mayUse.test(Verb.PAUSE) || !mayUse.test(Verb.CANCEL)) {
      return;
    }
    long grace = header.settingsOf(receiver).build().cancelGrace().toNanos();
    MemoryKind kind = dice.oneIn(2) ? MemoryKind.POOL : MemoryKind.HEAP;
    add(send(sender, receiver, sizes.largest()));
    add(Step.of(Verb.SETTLE));
    Step receive = add(receive(receiver, sender, sizes.largest()).with(Field.MEMORY, kind));
    add(
        Step.of(Verb.PAUSE)
            .with(Field.NODE, sender)
            .with(Field.TIME, grace * dice.of(1, 3, 3) / 4));
    add(Step.of(Verb.CANCEL).with(Field.REQUEST, receive.word(Field.AS)));
    add(Step.of(Verb.RUN).with(Field.TIME, grace));
  }

  /** A flush or a close is asked about a message that may never arrive. */
  private void confirmIntoTheVoid(String sender, String receiver) {
    Verb barrier = dice.oneIn(2) ? Verb.FLUSH : Verb.CLOSE;
    if (mayUse.test(Verb.PARTITION)) {
      // A tiny message on a connection at rest takes a path of its own.
      boolean lone = dice.oneIn(2);
      if (lone) {
        add(Step.of(Verb.SETTLE));
      }
      add(between(Verb.PARTITION, sender, receiver));
      add(send(sender, receiver, lone ? dice.below(16) : sizes.next()));
      add(between(barrier, sender, receiver));
      add(Step.of(Verb.RUN).with(Field.TIME, dice.between(1, 4000) * MILLISECOND));
    } else if (mayUse.test(Verb.ABORT)) {
      add(send(sender, receiver, sizes.next()));
      String name = add(between(barrier, sender, receiver)).word(Field.AS);
      add(between(Verb.ABORT, sender, receiver).with(Field.WHEN, name));
    }
  }

  /** Lone short messages are unsignaled. Something then has to know what became of them. */
  private void trickle(String sender, String receiver) {
    add(Step.of(Verb.SETTLE));
    if (mayUse.test(Verb.PAUSE)) {
      add(Step.of(Verb.PAUSE).with(Field.NODE, receiver).with(Field.TIME, 20 * MILLISECOND));
    }
    for (long left = dice.between(1, 18); left > 0; left--) {
      add(send(sender, receiver, dice.below(16)));
      add(Step.of(Verb.PROGRESS).with(Field.NODE, sender));
    }
    Step.Builder expose = Step.of(Verb.EXPOSE).with(Field.NODE, sender).with(Field.TO, receiver);
    if (mayUse.test(Verb.EXPOSE) && dice.oneIn(2)) {
      add(expose.with(Field.SIZE, 8));
    } else {
      add(between(mayUse.test(Verb.CLOSE) ? Verb.CLOSE : Verb.FLUSH, sender, receiver));
    }
  }

  /** A window is bound while an unsignaled message, which found no buffer, is being repeated. */
  private void bindBehindRetry(String sender, String receiver) {
    if (mayUse.test(Verb.EXPOSE)) {
      add(between(Verb.CONNECT, sender, receiver).with(Field.LINK, 2));
      add(Step.of(Verb.SETTLE));
      add(send(sender, receiver, 0).with(Field.LINK, 2));
      add(send(sender, receiver, 0));
      add(
          Step.of(Verb.EXPOSE)
              .with(Field.NODE, sender)
              .with(Field.TO, receiver)
              .with(Field.SIZE, 8));
    }
  }

  /** The device refuses the packets of one message for a while, with nothing else going on. */
  private void refuseBatch(String sender, String receiver) {
    if (mayUse.test(Verb.REFUSE_POST)) {
      add(Step.of(Verb.SETTLE));
      add(Step.of(Verb.REFUSE_POST).with(Field.NODE, sender).with(Field.REPEAT));
      add(send(sender, receiver, sizes.largestEager()));
      add(Step.of(Verb.RUN).with(Field.TIME, MILLISECOND));
      add(Step.of(Verb.HEAL));
    }
  }

  /** One side freezes somewhere in a handshake, and thaws just after the other has given up. */
  private void freezeHandshake(String caller, String callee) {
    if (!mayUse.test(Verb.STALL)) {
      return;
    }
    long timeout = header.settingsOf(caller).build().connectTimeout().toNanos();
    long nanos = timeout + dice.magnitude(100) * MILLISECOND;
    add(between(Verb.CONNECT, caller, callee).with(Field.LINK, SPARE_LINK));
    add(Step.of(Verb.STEP).with(Field.COUNT, dice.between(1, 30)));
    add(
        Step.of(Verb.STALL)
            .with(Field.NODE, dice.oneIn(4) ? callee : caller)
            .with(Field.TIME, nanos));
    add(Step.of(Verb.RUN).with(Field.TIME, nanos));
  }

  /** A write starts while the peer's goodbye, which says what has arrived, is on its way. */
  private void crossGoodbye(String writer, String leaver) {
    if (!mayUse.test(Verb.CLOSE) || !mayUse.test(Verb.WRITE)) {
      return;
    }
    long size = 8 + sizes.next();
    Step exposure = add(Step.of(Verb.EXPOSE).with(Field.NODE, leaver).with(Field.SIZE, size));
    add(Step.of(Verb.SETTLE));
    add(between(Verb.CLOSE, leaver, writer));
    add(Step.of(Verb.STEP).with(Field.COUNT, dice.between(1, 6)));
    add(
        between(Verb.WRITE, writer, leaver)
            .with(Field.EXPOSURE, exposure.word(Field.AS))
            .with(Field.SIZE, size));
  }

  /** Memory that the cache knows is freed, and other memory takes its address. */
  private void reuseAddress(String sender, String receiver) {
    if (!mayUse.test(Verb.REMAP)) {
      return;
    }
    long size = sizes.largest();
    boolean sends = !dice.oneIn(3);
    MemoryKind kind = dice.of(List.of(MemoryKind.ARENA, MemoryKind.RAW, MemoryKind.AUTOMATIC));
    Step.Builder allocate = Step.of(Verb.ALLOCATE).with(Field.NODE, sends ? sender : receiver);
    String block = add(allocate.with(Field.SIZE, size).with(Field.MEMORY, kind)).word(Field.AS);
    for (int round = 0; round < 2; round++) {
      Step.Builder send = send(sender, receiver, size);
      Step.Builder receive = receive(receiver, sender, size);
      (sends ? send : receive).with(Field.IN, block);
      add(send);
      add(receive);
      add(
          dice.oneIn(4)
              ? Step.of(Verb.STEP).with(Field.COUNT, dice.between(4, 40))
              : Step.of(Verb.SETTLE));
      add(Step.of(Verb.REMAP).with(Field.BLOCK, block));
    }
  }

  /** Something is taken away while it is still being set up, or from inside its own callback. */
  private void endTooSoon(String node, String peer) {
    if (mayUse.test(Verb.SHUTDOWN)) {
      String send = add(send(node, peer, sizes.next())).word(Field.AS);
      add(Step.of(Verb.SHUTDOWN).with(Field.NODE, node).with(Field.WHEN, send));
    } else if (mayUse.test(Verb.REVOKE)) {
      Step.Builder expose = Step.of(Verb.EXPOSE).with(Field.NODE, node).with(Field.TO, peer);
      String exposure = add(expose.with(Field.SIZE, 8 + sizes.next())).word(Field.AS);
      add(Step.of(Verb.PROGRESS).with(Field.NODE, node));
      add(Step.of(Verb.REVOKE).with(Field.EXPOSURE, exposure));
    }
  }

  /** All peers turn to one node at once, and some then give up. */
  private void crowd(String server) {
    List<String> peers = header.nodes().stream().filter(node -> !node.equals(server)).toList();
    List<Step> started = new ArrayList<>();
    for (long left = dice.between(4, 12); left > 0; left--) {
      String peer = dice.of(peers);
      Step.Builder step =
          mayUse.test(Verb.CALL)
              ? call(peer, server).with(Field.HANDLER, Handler.LATER)
              : between(Verb.SEND, peer, server).with(Field.SIZE, dice.magnitude(100));
      started.add(add(step.with(Field.LINK, dice.between(1, 2))));
    }
    add(Step.of(Verb.SETTLE));
    for (Step step : started) {
      if (mayUse.test(Verb.CANCEL) && dice.oneIn(3)) {
        add(Step.of(Verb.CANCEL).with(Field.REQUEST, step.word(Field.AS)));
      }
    }
  }

  /** A lent body keeps its room after its caller has given up, while the next call waits. */
  private void outstayCaller(String caller, String server) {
    long size = header.settingsOf(server).build().maxCallBytes();
    if (!mayUse.test(Verb.CALL) || !mayUse.test(Verb.CANCEL) || size > sizes.largest()) {
      return;
    }
    Step.Builder held = between(Verb.CALL, caller, server).with(Field.SIZE, size);
    String name = add(held.with(Field.HANDLER, Handler.LATER).with(Field.LENT)).word(Field.AS);
    add(between(Verb.CALL, caller, server).with(Field.SIZE, size));
    add(Step.of(Verb.SETTLE));
    add(Step.of(Verb.CANCEL).with(Field.REQUEST, name));
    add(Step.of(Verb.SETTLE));
    add(Step.of(dice.oneIn(2) ? Verb.ANSWER : Verb.FAIL).with(Field.CALL, name));
    add(Step.of(Verb.SETTLE));
  }

  /** Bodies or replies wait for their memory, while a call or the connection ends. */
  private void endWhileMemoryIsLate(String caller, String server) {
    if (!mayUse.test(Verb.HOLD_MEMORY)) {
      return;
    }
    long nanos = dice.between(1, 30) * MILLISECOND;
    String late = dice.oneIn(2) ? caller : server;
    add(Step.of(Verb.HOLD_MEMORY).with(Field.NODE, late).with(Field.TIME, nanos));
    String first = add(call(caller, server)).word(Field.AS);
    for (long left = dice.below(4); left > 0; left--) {
      add(call(caller, server));
    }
    add(Step.of(Verb.STEP).with(Field.COUNT, dice.between(5, 80)));
    if (dice.oneIn(2)) {
      add(Step.of(Verb.CANCEL).with(Field.REQUEST, first));
    }
    if (mayUse.test(Verb.ABORT) && dice.oneIn(2)) {
      add(between(Verb.ABORT, late.equals(caller) ? server : caller, late));
    }
    add(Step.of(Verb.RUN).with(Field.TIME, nanos));
  }

  /** A connection ends between two pieces of a packet, and the others must still be heard. */
  private void breakInMidPacket(String sender, String receiver) {
    // An eager packet is on the wire within a few moves; a rendezvous first has its handshake.
    int firstMove = sizes.largestEager() >= MTU ? 1 : 10;
    for (int round = 0; round < 6; round++) {
      add(between(Verb.CONNECT, sender, receiver).with(Field.LINK, SPARE_LINK));
      add(Step.of(Verb.SETTLE));
      add(
          receive(receiver, sender, MTU)
              .with(Field.LINK, SPARE_LINK)
              .with(Field.MEMORY, MemoryKind.HEAP));
      add(send(sender, receiver, MTU).with(Field.LINK, SPARE_LINK));
      add(Step.of(Verb.STEP).with(Field.COUNT, dice.between(firstMove, 2 * firstMove + 2)));
      add(between(Verb.ABORT, receiver, sender).with(Field.LINK, SPARE_LINK));
      add(Step.of(Verb.SETTLE));
    }
    add(send(sender, receiver, 8));
    add(Step.of(Verb.RUN).with(Field.TIME, 1500 * MILLISECOND));
  }

  /** A descriptor is used on a connection, or with a worker, that it was not made for. */
  private void outliveOwner(String reader, String owner) {
    if (!mayUse.test(Verb.KILL)) {
      return;
    }
    Step.Builder expose = Step.of(Verb.EXPOSE).with(Field.NODE, owner).with(Field.SIZE, 64);
    String exposure = add(dice.oneIn(3) ? expose : expose.with(Field.TO, reader)).word(Field.AS);
    add(Step.of(Verb.SETTLE));
    if (!dice.oneIn(4)) {
      add(Step.of(dice.oneIn(2) ? Verb.KILL : Verb.SHUTDOWN).with(Field.NODE, owner));
      add(Step.of(Verb.RESTART).with(Field.NODE, owner));
    }
    add(between(Verb.CONNECT, reader, owner));
    add(dice.oneIn(3) ? Step.of(Verb.HEAL) : Step.of(Verb.SETTLE));
    add(
        between(dice.oneIn(2) ? Verb.READ : Verb.WRITE, reader, owner)
            .with(Field.EXPOSURE, exposure)
            .with(Field.SIZE, 8));
    add(Step.of(Verb.SETTLE));
  }

  /** A revoked descriptor is used when the same memory has been exposed again. */
  private void outliveKey(String writer, String owner) {
    if (!mayUse.test(Verb.REVOKE)) {
      return;
    }
    Step.Builder allocate = Step.of(Verb.ALLOCATE).with(Field.NODE, owner).with(Field.SIZE, 64);
    String block = add(allocate).word(Field.AS);
    Supplier<Step.Builder> expose =
        () ->
            Step.of(Verb.EXPOSE).with(Field.NODE, owner).with(Field.SIZE, 64).with(Field.IN, block);
    String first = add(expose.get()).word(Field.AS);
    add(Step.of(Verb.REVOKE).with(Field.EXPOSURE, first));
    add(Step.of(Verb.SETTLE));
    add(expose.get());
    add(between(Verb.WRITE, writer, owner).with(Field.EXPOSURE, first).with(Field.SIZE, 8));
  }

  /**
   * More packets than a receiver may have buffers for, while it stands still past every time-out.
   */
  private void burstAtSleeper(String sender, String receiver) {
    if (!mayUse.test(Verb.PAUSE) || !mayUse.test(Verb.STALL)) {
      return;
    }
    long nanos = dice.between(2500, 4500) * MILLISECOND;
    add(Step.of(Verb.SETTLE));
    add(Step.of(Verb.PAUSE).with(Field.NODE, receiver).with(Field.TIME, nanos));
    for (String node : header.nodes()) {
      for (int i = node.equals(sender) ? 3 : 1; i > 0 && !node.equals(receiver); i--) {
        add(send(node, receiver, sizes.largestEager()));
      }
    }
    add(Step.of(Verb.RUN).with(Field.TIME, nanos));
  }

  private Step.Builder call(String node, String peer) {
    long size = sizes.nextBody();
    return calls.call(between(Verb.CALL, node, peer).with(Field.SIZE, size), size, MemoryKind.POOL);
  }

  private Step add(Step.Builder step) {
    return script.apply(step);
  }

  private static Step.Builder send(String node, String peer, long size) {
    return between(Verb.SEND, node, peer).with(Field.SIZE, size).with(Field.TAG, TAG);
  }

  private static Step.Builder receive(String node, String source, long size) {
    return inbox(Verb.RECEIVE, node, source).with(Field.SIZE, size);
  }

  private static Step.Builder inbox(Verb verb, String node, String source) {
    return Step.of(verb).with(Field.NODE, node).with(Field.SOURCE, source).with(Field.TAG, TAG);
  }

  private static Step.Builder between(Verb verb, String node, String peer) {
    return Step.of(verb).with(Field.NODE, node).with(Field.PEER, peer);
  }
}
