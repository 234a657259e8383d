package dev.twinwire.scenarios.conformance;

import dev.twinwire.spi.Event;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.Trait;
import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;

/** A queue pair, and where its two kinds of work complete. */
public record End(Side side, QueuePair queuePair, Completions sends, Completions receives) {
  /** The id of requests that these helpers make up themselves. */
  private static final long OWN_ID = 9_999;

  Rig rig() {
    return side.rig();
  }

  Buffer data(int bytes) {
    return side.data(bytes);
  }

  Buffer zeros(int bytes) {
    return side.zeros(bytes);
  }

  /** Posts a batch, and returns how many were accepted. */
  int offer(WorkRequest... batch) {
    return queuePair.post(batch, batch.length);
  }

  int offerReceives(WorkRequest... batch) {
    return queuePair.postReceives(batch, batch.length);
  }

  void post(WorkRequest... batch) {
    Check.equal("requests accepted at " + side.name(), batch.length, offer(batch));
  }

  void postReceives(WorkRequest... batch) {
    Check.equal("receives accepted at " + side.name(), batch.length, offerReceives(batch));
  }

  /** Posts a receive into new memory, and returns that. */
  Buffer receive(long id, int bytes) {
    Buffer buffer = zeros(bytes);
    postReceives(buffer.receive(id));
    return buffer;
  }

  /** Posts one request, which must succeed. */
  void complete(WorkRequest request) {
    post(request);
    sent(request.id());
  }

  /** Posts one request, and returns how it ended. */
  WorkStatus attempt(WorkRequest request) {
    post(request);
    return sends.next(request.id()).status();
  }

  /** Expects the next completion of the send queue to be this request's success. */
  void sent(long id) {
    sent(id, WorkStatus.SUCCESS);
  }

  void sent(long id, WorkStatus status) {
    checkOwn(sends.expect(id, status));
  }

  /** Expects the next completion of the receive queue to be this request's success. */
  Completions.Done received(long id, int length) {
    Completions.Done done = receives.expect(id, WorkStatus.SUCCESS);
    checkOwn(done);
    Check.equal("length of receive " + id, length, done.length());
    return done;
  }

  void receiveFlushed(long id) {
    checkOwn(receives.expect(id, WorkStatus.FLUSHED));
  }

  private void checkOwn(Completions.Done done) {
    Check.equal("queue pair of completion " + done.id(), queuePair.number(), done.queuePair());
  }

  void expectNoCompletion() {
    rig().settle();
    sends.expectNone();
    receives.expectNone();
  }

  /** Expects the error state, in which new work is flushed, or refused if the device says so. */
  void expectFailed() {
    if (isTakenInError(() -> post(Requests.probe(OWN_ID)))) {
      sent(OWN_ID, WorkStatus.FLUSHED);
    }
    if (isTakenInError(() -> postReceives(Requests.emptyReceive(OWN_ID)))) {
      receiveFlushed(OWN_ID);
    }
  }

  private boolean isTakenInError(Runnable post) {
    if (side.has(Trait.REFUSES_POSTS_IN_ERROR)) {
      return !Check.isRefused(post, TransportException.Reason.INVALID);
    }
    post.run();
    return true;
  }

  /** Expects a message to get through to the peer. */
  void expectReaches(End peer) {
    Buffer target = peer.receive(OWN_ID, 8);
    Buffer source = data(8);
    complete(source.send(OWN_ID));
    peer.received(OWN_ID, 8);
    target.expectCopyOf(source);
  }

  Event.Established awaitEstablished() {
    return side.next(
        Event.Established.class, Rig.DEADLINE, event -> event.queuePair() == queuePair.number());
  }

  /** Takes the event, if the peer has mistaken this queue pair for an earlier one of its number. */
  boolean tookStaleRefusal() {
    return queuePair.mayConnectAgain()
        && side.events()
            .removeIf(event ->
                event instanceof Event.Unreachable it && it.queuePair() == queuePair.number());
  }

  void awaitDisconnected() {
    side.next(
        Event.Disconnected.class, Rig.DEADLINE, event -> event.queuePair() == queuePair.number());
  }

  Event.Rejected awaitRejected() {
    return side.next(
        Event.Rejected.class, Rig.DEADLINE, event -> event.queuePair() == queuePair.number());
  }
}
