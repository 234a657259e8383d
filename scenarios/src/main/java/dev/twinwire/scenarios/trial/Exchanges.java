package dev.twinwire.scenarios.trial;

import static dev.twinwire.scenarios.trial.Bench.MICROSECOND;
import static dev.twinwire.scenarios.trial.Bench.MILLISECOND;
import static dev.twinwire.scenarios.trial.Bench.MOMENT;
import static dev.twinwire.scenarios.trial.Bench.SECOND;

import dev.twinwire.scenarios.conformance.Check;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalInt;

/** What one connection sends and when, held to the wire format by a peer that keeps the rules. */
final class Exchanges {
  private static final long BACK_OFF = 8 * MILLISECOND;
  private static final long LINGER = 5 * SECOND;
  private static final long LONGEST_GAP = 50 * MILLISECOND;

  private final Bench bench;
  private final Nic nic;
  private final long answerTimeout;
  private final int rnrDelayMicros;
  private final int rnrRetries;
  private final QueuePair queuePair;
  private final Puppet puppet;

  Exchanges(Bench bench) {
    this.bench = bench;
    nic = bench.nic();
    answerTimeout = bench.random.nextLong(300, 600) * MILLISECOND;
    rnrDelayMicros = bench.random.nextInt(5000);
    rnrRetries = bench.oneIn(2) ? QueuePairSpec.RETRY_FOR_EVER : bench.random.nextInt(7);
    queuePair =
        nic.queuePair(spec ->
            spec.answerTimeout(Duration.ofNanos(answerTimeout))
                .rnrDelay(Duration.ofNanos(rnrDelayMicros * MICROSECOND))
                .rnrRetries(rnrRetries));
    puppet = Puppet.connectedTo(bench, nic, queuePair);
  }

  private void post(WorkRequest... batch) {
    nic.post(queuePair, batch);
  }

  private boolean hasCompletion() {
    return !nic.done.isEmpty();
  }

  /** Each kind of request is sent as the format says, and ends as its answer says. */
  void requests() {
    long address = bench.random.nextLong() & -Long.BYTES;
    int key = bench.random.nextInt();
    int immediate = bench.random.nextInt();
    long operand = bench.random.nextLong();
    byte[] data = bench.noise(bench.oneOf(1, 300, 20_000));
    Memory source = nic.memory(data.length).fill(data);
    Memory sink = nic.memory(data.length);
    Memory old = nic.memory(Long.BYTES);
    post(
        source.addTo(Nic.request().send(0)).withImmediate(immediate),
        source.addTo(Nic.request().write(1, address, key)),
        sink.addTo(Nic.request().read(2, address, key)),
        old.addTo(Nic.request().compareAndSwap(3, address, key, operand, ~operand)),
        old.addTo(Nic.request().fetchAndAdd(4, address, key, operand)).fenced(),
        Nic.request().probe(5));
    puppet.expect(new WireFrame(WireFrame.SEND).immediate(immediate).payload(data));
    puppet.expect(new WireFrame(WireFrame.WRITE).sequence(1).target(address, key).payload(data));
    puppet.expect(
        new WireFrame(WireFrame.READ).sequence(2).target(address, key).length(data.length));
    puppet.expect(
        new WireFrame(WireFrame.COMPARE_AND_SWAP)
            .sequence(3)
            .target(address, key)
            .operands(operand, ~operand));
    int split = bench.random.nextInt(data.length + 1);
    for (byte[] part :
        List.of(Arrays.copyOf(data, split), Arrays.copyOfRange(data, split, data.length))) {
      puppet.send(new WireFrame(WireFrame.READ_DATA).acknowledged(2).payload(part));
    }
    nic.expect(0, WorkStatus.SUCCESS);
    nic.expect(1, WorkStatus.SUCCESS);
    puppet.flush();
    nic.expectNothing();
    puppet.send(new WireFrame(WireFrame.ATOMIC_DATA).acknowledged(3).operands(address, 0));
    nic.expect(2, WorkStatus.SUCCESS);
    sink.expect("the data that was read", data);
    puppet.expectNoFrame();
    puppet.acknowledge(4);
    nic.expect(3, WorkStatus.SUCCESS);
    Check.equal("the old value", address, old.word());

    puppet.expect(
        new WireFrame(WireFrame.FETCH_AND_ADD)
            .sequence(4)
            .target(address, key)
            .operands(operand, 0));
    puppet.expect(new WireFrame(WireFrame.PROBE).sequence(5));
    int reason = bench.random.nextInt(WireFrame.BAD_ACCESS, WireFrame.OPERATION_FAILED + 1);
    puppet.send(new WireFrame(WireFrame.REFUSED).acknowledged(4).reason(reason));
    nic.expect(
        4,
        switch (reason) {
          case WireFrame.BAD_ACCESS -> WorkStatus.REMOTE_ACCESS_ERROR;
          case WireFrame.INVALID_REQUEST -> WorkStatus.REMOTE_INVALID_REQUEST;
          default -> WorkStatus.REMOTE_OPERATION_ERROR;
        });
    nic.expect(5, WorkStatus.FLUSHED);
    nic.expectNothing();
  }

  /** As many reads are on the wire as the format allows, and no more. */
  void manyFetches() {
    for (int i = 0; i <= WireFrame.MAX_FETCHES + 1; i++) {
      post(Nic.request().read(i, 0, 0));
    }
    for (int i = 0; i < WireFrame.MAX_FETCHES; i++) {
      puppet.expect(new WireFrame(WireFrame.READ).sequence(i));
    }
    puppet.expectNoFrame();
    puppet.acknowledge(1).expect(new WireFrame(WireFrame.READ).sequence(WireFrame.MAX_FETCHES));
    puppet.expectNoFrame();
  }

  /** A long read is answered in frames that a peer may take, and acknowledged behind the last. */
  void longAnswer() {
    int most = WireFrame.MAX_READ_DATA_BYTES;
    Memory source = nic.memory(most + bench.oneOf(1, 20_000));
    puppet.send(source.read(0));
    for (int left = source.length; left > 0; ) {
      WireFrame frame = puppet.next();
      Check.that(
          frame.type() == WireFrame.READ_DATA
              && frame.acknowledged() == 0
              && frame.length() <= Math.min(left, most),
          "a long read is answered with " + frame);
      left -= frame.length();
    }
    puppet.expectAcknowledged(1);
  }

  /** A request that found no receive comes again, alone, after the right delay, as often as set. */
  void retries() {
    boolean endless = rnrRetries == QueuePairSpec.RETRY_FOR_EVER;
    for (int first = 0; ; first += 2) {
      post(Nic.request().send(first), Nic.request().probe(first + 1L));
      WireFrame send = new WireFrame(WireFrame.SEND).sequence(first);
      WireFrame probe = new WireFrame(WireFrame.PROBE).sequence(first + 1);
      puppet.expect(send);
      puppet.expect(probe);
      int micros = bench.oneOf(20, 1500, 12_000);
      WireFrame notReady = new WireFrame(WireFrame.NOT_READY).acknowledged(first).immediate(micros);
      for (int retry = 0; retry < (endless ? bench.oneOf(3, 70) : rnrRetries); retry++) {
        long delay = micros * MICROSECOND;
        long doubled = Math.min(delay << Math.min(retry, 20), BACK_OFF);
        expectPause(notReady, endless ? Math.max(delay, doubled) : delay);
        puppet.expect(send);
      }
      if (first > 0 && !endless) {
        puppet.send(notReady);
        nic.expect(first, WorkStatus.RNR_RETRY_EXCEEDED);
        nic.expect(first + 1L, WorkStatus.FLUSHED);
        return;
      }
      puppet.acknowledge(first + 1);
      if (endless || rnrRetries > 0) {
        puppet.expect(probe);
      }
      puppet.acknowledge(first + 2);
      nic.expect(first, WorkStatus.SUCCESS);
      nic.expect(first + 1L, WorkStatus.SUCCESS);
      if (first > 0) {
        return;
      }
    }
  }

  private void expectPause(WireFrame notReady, long nanos) {
    long before = puppet.bytesRead();
    long start = bench.now();
    puppet.send(notReady).flush();
    // Signs of life may come meanwhile, so it is the frame that counts and not its first byte.
    boolean came = bench.run(nanos + 4 * MILLISECOND, puppet::hasFrame);
    Check.that(came || puppet.bytesRead() > before, "a retry is late");
    bench.until("a retry", puppet::hasFrame);
    Check.that(bench.now() - start >= nanos, "a retry is early");
  }

  /** A pause that the peer asks for is no silence, and ends within a second. */
  void longPause() {
    if (rnrRetries == 0) {
      return;
    }
    post(Nic.request().send(0));
    puppet.next();
    puppet.send(new WireFrame(WireFrame.NOT_READY).immediate(bench.oneOf(-1, 5_000_000))).flush();
    bench.expectAt("the retry", bench.now(), SECOND, () -> puppet.hasFrame() || hasCompletion());
    puppet.expect(new WireFrame(WireFrame.SEND));
    bench.expectAt("the time-out", bench.now(), answerTimeout, this::hasCompletion);
    nic.expect(0, WorkStatus.RETRY_EXCEEDED);
  }

  /** Without a receive, the device says so once, and drops all until that request comes again. */
  void missingReceive() {
    Memory target = nic.memory(4);
    byte[] data = bench.noise(target.length);
    int immediate = bench.random.nextInt();
    WireFrame first =
        new WireFrame(bench.oneOf(WireFrame.SEND, WireFrame.WRITE))
            .sequence(1)
            .target(target.address(), target.key())
            .immediate(immediate)
            .payload(data);
    WireFrame second = new WireFrame(WireFrame.SEND).sequence(2);
    puppet.send(new WireFrame(WireFrame.PROBE));
    for (int i = bench.oneOf(1, 3); i > 0; i--) {
      puppet.send(first).send(second);
      puppet.expect(new WireFrame(WireFrame.NOT_READY).acknowledged(1).immediate(rnrDelayMicros));
      puppet.flush().expectNoFrame();
    }
    target.expect("the target of a request that was turned away", new byte[0]);
    nic.receive(queuePair, target.addTo(Nic.request().receive(1)));
    nic.receive(queuePair, Nic.request().receive(2));
    puppet.send(second).flush();
    nic.expectNothing();
    puppet.send(first).send(second).expectAcknowledged(3);
    Check.equal(
        "the immediate", OptionalInt.of(immediate), nic.expect(1, WorkStatus.SUCCESS).immediate());
    Check.equal(
        "the immediate", OptionalInt.empty(), nic.expect(2, WorkStatus.SUCCESS).immediate());
    target.expect("the data", data);
  }

  /** Only the peer's bytes put the time-out off, and time in which nobody polled hardly counts. */
  void silence() {
    post(Nic.request().probe(0));
    puppet.next();
    bench.pass(answerTimeout / 2);
    puppet.acknowledge(1);
    nic.expect(0, WorkStatus.SUCCESS);
    bench.pass(bench.oneOf(0, 2) * answerTimeout + MOMENT);
    post(Nic.request().probe(1));
    for (int i = bench.oneOf(0, 4); i > 0; i--) {
      bench.pass(answerTimeout / 2);
      // Any byte will do, even one in the middle of a header.
      puppet.send(new byte[] {(byte) (i == 4 ? WireFrame.ACK : 0)});
    }
    long start = bench.now();
    bench.pass(answerTimeout / 2);
    post(Nic.request().probe(2));
    if (bench.oneIn(2)) {
      bench.pass(MILLISECOND);
      bench.freeze(10 * SECOND);
      start += 10 * SECOND - LONGEST_GAP;
    }
    bench.expectAt("the time-out", start, answerTimeout, this::hasCompletion);
    nic.expect(1, WorkStatus.RETRY_EXCEEDED);
    nic.expect(2, WorkStatus.FLUSHED);
  }

  /** While a frame trickles in, its sender hears that it is being read, and nothing is done. */
  void trickle() {
    byte[] data = bench.noise(bench.oneOf(40, 40_000));
    Memory target = nic.memory(data.length);
    byte[] frame =
        new WireFrame(WireFrame.WRITE)
            .target(target.address(), target.key())
            .payload(data)
            .toBytes();
    int at = 0;
    for (int next : List.of(5, 32, frame.length / 2 + 16, frame.length - 1)) {
      bench.pass(MOMENT);
      int before = puppet.loneAcknowledgements();
      puppet.send(Arrays.copyOfRange(frame, at, next)).flush();
      bench.pass(MOMENT);
      // An idle device's clock runs only while it is awake, so the first piece may seem early.
      Check.that(at == 0 || puppet.loneAcknowledgements() > before, "no sign of life came");
      Check.equal("requests acknowledged before their last byte", 0, puppet.acknowledged());
      at = next;
    }
    puppet.send(Arrays.copyOfRange(frame, at, frame.length)).expectAcknowledged(1);
    target.expect("the data", data);

    // A trickle that never pauses draws them too.
    byte[] steady =
        new WireFrame(WireFrame.WRITE)
            .sequence(1)
            .target(target.address(), target.key())
            .payload(data)
            .toBytes();
    int before = 0;
    for (at = 0; at < 64; at++) {
      before = at == 4 ? puppet.loneAcknowledgements() : before;
      puppet.send(Arrays.copyOfRange(steady, at, at + 1)).flush();
      bench.pass(MOMENT / 16);
    }
    Check.that(puppet.loneAcknowledgements() > before, "no sign of life came in a steady trickle");
    puppet.send(Arrays.copyOfRange(steady, at, steady.length)).expectAcknowledged(2);
  }

  /** A reply carries the acknowledgement. One that is still owed leaves when the owner rests. */
  void acknowledgements() {
    bench.pass(MOMENT);
    int before = puppet.loneAcknowledgements();
    for (int i = 0; i < 3; i++) {
      receiveByHand(i);
      post(Nic.request().send(i).unsignaled());
      puppet.expect(new WireFrame(WireFrame.SEND).sequence(i).acknowledged(i + 1));
    }
    // Each of the three may have drawn a sign of life, if it came in pieces.
    Check.that(puppet.loneAcknowledgements() - before < 3, "acknowledgements travel alone");
    receiveByHand(3);
    List<Runnable> rests =
        List.of(nic.completions::arm, nic::poll, queuePair::fail, queuePair::close);
    bench.oneOf(rests).run();
    // The device is not driven again, so only what its socket took at once can come.
    long sent = puppet.bytesRead();
    bench.freeze(MILLISECOND);
    for (int i = 0; i < 200 && puppet.bytesRead() == sent; i++) {
      puppet.step();
      bench.freeze(100 * MICROSECOND);
    }
    Check.that(
        puppet.bytesRead() > sent || bench.network.isWriteCut(nic.node),
        "an acknowledgement stays behind");
    nic.rouse();
    puppet.expectAcknowledged(4);
  }

  /** Has the puppet send a message, and stops at the poll that returns it. */
  private void receiveByHand(int sequence) {
    nic.receive(queuePair, Nic.request().receive(sequence));
    puppet.send(new WireFrame(WireFrame.SEND).sequence(sequence).acknowledged(sequence));
    for (int i = 0; i < 10_000 && !hasCompletion(); i++) {
      puppet.step();
      bench.freeze(10 * MICROSECOND);
      nic.poll();
    }
    nic.expect(sequence, WorkStatus.SUCCESS);
  }

  /** A closed connection ends its stream, drops what comes, and waits for the peer for a time. */
  void lingering() {
    bench.pass(bench.random.nextLong(SECOND));
    nic.poll();
    bench.oneOf(List.<Runnable>of(queuePair::disconnect, queuePair::close)).run();
    nic.rouse();
    long start = bench.now();
    puppet.expectEnd();
    puppet.send(bench.noise(bench.oneOf(1, 50_000))).flush();
    bench.pass(MOMENT);
    Check.that(!puppet.send(new byte[1]).flush().wasReset(), "a closed connection is reset");
    if (bench.oneIn(2)) {
      puppet.close();
      Check.that(bench.run(MOMENT, () -> nic.sockets() == 0), "a socket outlasts its peer's");
    } else {
      bench.expectAt("the socket's close", start, LINGER, () -> nic.sockets() == 0);
    }
    nic.events.removeIf(Event.Disconnected.class::isInstance);
    nic.expectNothing();
  }

  /** All that a peer sent before it went is delivered, and the rest fails without a wait. */
  void departure() {
    post(Nic.request().probe(0), Nic.request().probe(1));
    puppet.next();
    puppet.next();
    nic.receive(queuePair, Nic.request().receive(9));
    puppet.send(new WireFrame(WireFrame.SEND).acknowledged(1)).flush().close();
    nic.expect(0, WorkStatus.SUCCESS);
    nic.expect(9, WorkStatus.SUCCESS);
    Check.that(bench.run(MOMENT, this::hasCompletion), "work waits for a peer that has closed");
    nic.expect(1, WorkStatus.RETRY_EXCEEDED);
    nic.take(Event.Disconnected.class);
    nic.expectNothing();
    Check.equal("sockets", 0, nic.sockets());
  }
}
