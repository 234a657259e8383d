package dev.twinwire.scenarios.trial;

import static dev.twinwire.scenarios.trial.WireFrame.ACK;
import static dev.twinwire.scenarios.trial.WireFrame.ATOMIC_DATA;
import static dev.twinwire.scenarios.trial.WireFrame.NOT_READY;
import static dev.twinwire.scenarios.trial.WireFrame.PROBE;
import static dev.twinwire.scenarios.trial.WireFrame.READ_DATA;
import static dev.twinwire.scenarios.trial.WireFrame.REFUSED;

import dev.twinwire.scenarios.conformance.Check;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.util.List;

/** A peer that breaks the protocol is disconnected, and no work succeeds through it. */
final class Violations {
  private final Bench bench;
  private final Nic nic;

  Violations(Bench bench) {
    this.bench = bench;
    nic = bench.nic();
  }

  /** Frames that are wrong whatever the device has asked for. */
  void malformedFrames() {
    int any = bench.random.nextInt(ACK, PROBE + 1);
    int request = bench.random.nextInt(WireFrame.SEND, PROBE + 1);
    int bare = bench.oneOf(ACK, PROBE, WireFrame.COMPARE_AND_SWAP, WireFrame.FETCH_AND_ADD);
    List<WireFrame> frames =
        List.of(
            new WireFrame(bench.oneOf(0, PROBE + 1, 128 + ACK, 255)),
            new WireFrame(bench.oneOf(WireFrame.CONNECT, WireFrame.ACCEPT, WireFrame.REJECT)),
            new WireFrame(request).withByte(1, 2 << bench.random.nextInt(7)),
            new WireFrame(request).withByte(3, 1 << bench.random.nextInt(8)),
            new WireFrame(request).length(bench.oneOf(-1, Integer.MIN_VALUE)),
            new WireFrame(request).length((1 << 30) + 1),
            new WireFrame(bare).length(1),
            new WireFrame(request).sequence(1),
            new WireFrame(request).sequence(-1),
            new WireFrame(any).acknowledged(1),
            new WireFrame(any).acknowledged(-1),
            new WireFrame(NOT_READY),
            new WireFrame(REFUSED).reason(WireFrame.BAD_ACCESS),
            new WireFrame(READ_DATA),
            new WireFrame(ATOMIC_DATA));
    for (WireFrame frame : frames) {
      QueuePair queuePair = nic.queuePair();
      nic.receive(queuePair, nic.memory(8).addTo(Nic.request().receive(1)));
      expectCutOff(Puppet.connectedTo(bench, nic, queuePair).send(frame), frame);
    }
  }

  /** Answers that do not fit the request. */
  void wrongAnswers() {
    int length = bench.oneOf(2, 100, 20_000);
    WireFrame done = new WireFrame(ACK).acknowledged(1);
    WireFrame result = new WireFrame(ATOMIC_DATA);
    answer(read(length), done);
    answer(read(length), data(length - 1), done);
    answer(read(length), data(length + 1));
    answer(read(length), data(length - 1), data(2));
    answer(read(8), result);
    answer(read(length), new WireFrame(NOT_READY));
    answer(read(2 << 20), new WireFrame(READ_DATA).length(WireFrame.MAX_READ_DATA_BYTES + 1));
    answer(atomic(), done);
    answer(atomic(), data(8));
    answer(atomic(), result, result);
    answer(send(length), data(1));
    answer(send(length), result);
    answer(send(length), new WireFrame(REFUSED).reason(bench.oneOf(0, 4, 255)));
    WireFrame wait = new WireFrame(NOT_READY).immediate(1_000_000);
    answer(send(length), wait, done);
    answer(send(length), wait, wait);
    answer(Nic.request().probe(1), new WireFrame(NOT_READY));
  }

  /** A peer that does not read cannot acknowledge what it has not got, or queue up answers. */
  void deafPeers() {
    Memory endless = nic.memory(bench.clogBytes());
    QueuePair queuePair = nic.queuePair();
    Puppet puppet = Puppet.connectedTo(bench, nic, queuePair);
    puppet.reading = false;
    WireFrame last;
    if (bench.oneIn(2)) {
      nic.post(queuePair, endless.addTo(Nic.request().send(1)));
      if (bench.oneIn(2)) {
        // A request that was called back while it left is not done when its last byte has gone.
        puppet.send(new WireFrame(NOT_READY).immediate(1_000_000)).flush();
        nic.expectNothing();
        puppet.reading = true;
        puppet.next();
      }
      last = new WireFrame(ACK).acknowledged(1);
    } else {
      nic.receive(queuePair, Nic.request().receive(1));
      for (int i = 0; i < WireFrame.MAX_FETCHES; i++) {
        puppet.send(endless.read(i));
      }
      puppet.flush();
      nic.expectNothing();
      last = endless.read(WireFrame.MAX_FETCHES);
    }
    puppet.send(last);
    expectFailed(last);
  }

  private WireFrame data(int length) {
    return new WireFrame(READ_DATA).payload(bench.noise(length));
  }

  private WorkRequest read(int length) {
    return nic.memory(length).addTo(Nic.request().read(1, 0, 1));
  }

  private WorkRequest atomic() {
    return nic.memory(Long.BYTES).addTo(Nic.request().fetchAndAdd(1, 0, 1, 1));
  }

  private WorkRequest send(int length) {
    return nic.memory(length).addTo(Nic.request().send(1));
  }

  private void answer(WorkRequest request, WireFrame... answers) {
    QueuePair queuePair = nic.queuePair();
    Puppet puppet = Puppet.connectedTo(bench, nic, queuePair);
    nic.post(queuePair, request);
    puppet.next();
    List.of(answers).forEach(puppet::send);
    expectCutOff(puppet, answers[answers.length - 1]);
  }

  private void expectCutOff(Puppet puppet, WireFrame offence) {
    expectFailed(offence);
    puppet.expectEnd();
    puppet.close();
  }

  private void expectFailed(WireFrame offence) {
    Check.that(
        bench.run(Bench.SECOND, () -> nic.saw(Event.QueuePairFailed.class)),
        "the device put up with " + offence);
    String cause = nic.take(Event.QueuePairFailed.class).cause();
    Check.that(cause.contains("broke the protocol"), offence + " is reported as: " + cause);
    nic.take(Event.Disconnected.class);
    nic.expect(1, WorkStatus.FLUSHED);
    nic.expectNothing();
  }
}
