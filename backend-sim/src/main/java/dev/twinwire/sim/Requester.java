package dev.twinwire.sim;

import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.WorkStatus;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The send queue's engine. Each run reads one packet from memory and puts it on the wire. Answers
 * come in order, so each belongs to the oldest work. After an RNR it goes back and starts again.
 */
final class Requester extends Task {
  private enum Mode {
    SENDING,
    /** The work at the cursor has a local error, which counts once all before it is answered. */
    FAULTED,
    RNR_WAIT,
    /** Retries for ever, but skips those that could only meet an empty receive queue again. */
    DORMANT
  }

  private final SimQueuePair queuePair;
  private final Completer completer;
  private final World world;
  private final Fabric fabric;
  private final Timer timer = new Timer();
  private final long timeoutNanos;

  private Mode mode = Mode.SENDING;
  private @Nullable Work oldest;
  private @Nullable Work newest;

  /** The work to send next, and how much of it has gone. */
  private @Nullable Work cursor;

  private long offset;

  /** The work that a retry cannot get past; see {@link Replay#deadlock}. */
  private @Nullable Work stuck;

  private long nextSequence;
  private int credits = Lane.WINDOW;
  private int fetchesUnderWay;
  private int rnrRetriesUsed;
  private long lastHeard;

  Requester(SimQueuePair queuePair, Completer completer) {
    this.queuePair = queuePair;
    this.completer = completer;
    world = queuePair.world;
    fabric = queuePair.process.fabric;
    // A little short, so that the completion too is there within the time-out.
    long allowed = World.nanos(queuePair.spec.answerTimeout());
    timeoutNanos = allowed - allowed / 16;
  }

  boolean isEmpty() {
    return oldest == null;
  }

  void add(Work work) {
    work.sequence = work.opcode == Opcode.BIND ? -1 : nextSequence++;
    if (newest == null) {
      oldest = work;
    } else {
      newest.next = work;
    }
    newest = work;
    if (cursor == null) {
      cursor = work;
    }
    recheck();
    kick();
  }

  private void kick() {
    if (cursor != null && maySend(cursor)) {
      world.kick(this, Pace.Stage.PACKET);
    }
  }

  private boolean maySend(Work work) {
    if (mode != Mode.SENDING || credits == 0 || work.equals(stuck)) {
      return false;
    }
    if (work.opcode == Opcode.BIND && !runsAhead()) {
      return work.equals(oldest);
    }
    boolean fenced =
        work.fenced || (work.opcode != Opcode.READ && !queuePair.process.temper().overtakesReads());
    return !fenced || fetchesUnderWay == 0;
  }

  @Override
  boolean isBlocked() {
    return queuePair.process.node.faults.stalled;
  }

  @Override
  void run() {
    Work work = cursor;
    if (work == null || !maySend(work)) {
      return;
    }
    if (work.window == null) {
      transmit(work);
    } else if (work.window.bind(queuePair)) {
      cursor = work.next;
      work.bound = true;
      if (work.equals(oldest)) {
        retire(work);
      }
    } else if (runsAhead()) {
      queuePair.enterError();
    } else {
      failOldest(WorkStatus.BIND_ERROR);
    }
    kick();
  }

  private boolean runsAhead() {
    return queuePair.process.temper().runsAhead();
  }

  private void transmit(Work work) {
    Route route = queuePair.route();
    Packet packet = fabric.newPacket(Packet.Type.REQUEST, work.sequence).describe(work);
    if (work.fetches()) {
      fetchesUnderWay++;
    } else if (!work.transfer(queuePair.domain, packet.carry(offset, route.link().mtu()), false)) {
      mode = Mode.FAULTED;
      failIfFaulted();
      return;
    }
    if (packet.isLast()) {
      cursor = work.next;
      offset = 0;
    } else {
      offset += packet.bytes;
    }
    credits--;
    route.requests().send(packet);
    if (!timer.isPending()) {
      lastHeard = world.now();
      world.schedule(timer, timeoutNanos);
    }
    if (cursor != null && cursor.bound && !cursor.equals(stuck)) {
      queuePair.enterError(); // The driver binds the window again, before any answer can come.
    }
  }

  /** Stands for the acknowledgements in mid-message, which no host can see. */
  void packetAccepted() {
    credits++;
    lastHeard = world.now();
    kick();
  }

  void receive(Packet answer) {
    Work work = oldest;
    if (work == null || work.sequence != answer.sequence) {
      return;
    }
    lastHeard = world.now();
    switch (answer.type) {
      case RNR -> backOff(work);
      case NAK -> {
        traceAnswer(work, answer.status.name());
        failOldest(answer.status);
      }
      default -> {
        if (answer.bytes > 0 && !work.transfer(queuePair.domain, answer, true)) {
          failOldest(WorkStatus.LOCAL_PROTECTION_ERROR);
        } else if (answer.isLast()) {
          traceAnswer(work, WorkStatus.SUCCESS.name());
          retire(work);
        }
      }
    }
  }

  private void traceAnswer(Work work, String text) {
    queuePair.process.node.trace(TraceEvent.Kind.ACK, queuePair.number(), work.id, 0, text);
  }

  private void retire(Work work) {
    if (work.fetches()) {
      fetchesUnderWay--;
    }
    rnrRetriesUsed = 0;
    finishOldest(work, WorkStatus.SUCCESS);
    while (oldest != null && oldest.bound && !oldest.equals(cursor)) {
      finishOldest(oldest, WorkStatus.SUCCESS);
    }
    if (Objects.equals(oldest, cursor) && offset == 0) {
      world.cancel(timer);
    }
    failIfFaulted();
    kick();
  }

  private void backOff(Work work) {
    traceAnswer(work, "RNR");
    if (!retriesForEver() && rnrRetriesUsed++ == queuePair.spec.rnrRetries()) {
      failOldest(WorkStatus.RNR_RETRY_EXCEEDED);
      return;
    }
    mode = Mode.RNR_WAIT;
    cursor = work;
    offset = 0;
    credits = Lane.WINDOW;
    fetchesUnderWay = 0;
    world.schedule(timer, World.nanos(queuePair.route().peer().spec.rnrDelay()));
  }

  private boolean retriesForEver() {
    return queuePair.spec.rnrRetries() == QueuePairSpec.RETRY_FOR_EVER;
  }

  private void endRnrWait() {
    SimQueuePair peer = queuePair.route().peer();
    if (retriesForEver()
        && peer.isConnected()
        && peer.receives.isEmpty()
        && !queuePair.route().link().isBlockedTowards(peer.process.node)) {
      mode = Mode.DORMANT;
      fabric.dormant.add(this);
      peer.receives.rouseOnPost(this);
      recheck();
    } else {
      retry();
    }
  }

  private void retry() {
    mode = Mode.SENDING;
    stuck = runsAhead() ? Replay.deadlock(oldest) : null;
    kick();
  }

  void onKeyRevoked(SimDomain domain) {
    if (domain.equals(queuePair.domain)) {
      recheck();
    }
  }

  /** Ends a dormancy that would skip a retry which fails, once the queue or a key has changed. */
  private void recheck() {
    if (mode == Mode.DORMANT && runsAhead() && Replay.fails(oldest, queuePair.domain)) {
      queuePair.enterError();
    }
  }

  /** Makes a dormant sender try again, because the outcome may now differ. */
  void rouse() {
    if (mode == Mode.DORMANT) {
      fabric.dormant.remove(this);
      retry();
    }
  }

  private void failIfFaulted() {
    if (mode == Mode.FAULTED && runsAhead()) {
      queuePair.enterError();
    } else if (mode == Mode.FAULTED && Objects.equals(oldest, cursor)) {
      failOldest(WorkStatus.LOCAL_PROTECTION_ERROR);
    }
  }

  private void failOldest(WorkStatus status) {
    finishOldest(Objects.requireNonNull(oldest), status);
    if (status == WorkStatus.RETRY_EXCEEDED
        && queuePair.process.temper().has(Quirk.BLAMES_ACCESS_FOR_SILENCE)) {
      queuePair.failWith("the peer used a wrong key, range or right");
    } else {
      queuePair.enterError();
    }
  }

  private void finishOldest(Work work, WorkStatus status) {
    oldest = work.next;
    if (oldest == null) {
      newest = null;
    }
    completer.finish(work, status);
  }

  void flush() {
    while (oldest != null) {
      finishOldest(oldest, WorkStatus.FLUSHED);
    }
    cursor = null;
    mode = Mode.SENDING;
    fabric.dormant.remove(this);
    world.cancel(timer);
    world.cancel(this);
  }

  /** Ends an RNR wait, or else gives up on a peer that does not answer. */
  private final class Timer extends Task {
    /** No healthy peer takes this long. */
    private static final long OVERDUE_NANOS = 100_000_000;

    @Override
    void run() {
      long silence = world.now() - lastHeard;
      if (mode == Mode.RNR_WAIT) {
        endRnrWait();
      } else if (silence < timeoutNanos) {
        world.schedule(this, timeoutNanos - silence);
      } else if (runsAhead() && Replay.fails(oldest, queuePair.domain)) {
        queuePair.enterError();
      } else if (runsAhead() && Objects.equals(oldest, Replay.deadlock(oldest))) {
        stuck = oldest;
        cursor = oldest;
      } else {
        failOldest(WorkStatus.RETRY_EXCEEDED);
      }
    }

    @Override
    boolean isBlocked() {
      return Requester.this.isBlocked();
    }

    @Override
    boolean promisesChange() {
      return (oldest != null && oldest.opcode != Opcode.PROBE)
          || world.now() - lastHeard > OVERDUE_NANOS;
    }
  }
}
