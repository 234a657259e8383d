package dev.twinwire.scenarios.trial;

import dev.twinwire.scenarios.conformance.Check;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.SharedReceiveQueue;
import dev.twinwire.spi.WorkStatus;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Memory or a queue pair goes while a frame is half-way. No later byte is touched or passed on. */
final class Interruptions {
  private final Bench bench;
  private final Nic nic;
  private final byte[] data;
  private final QueuePair queuePair;
  private final Puppet puppet;

  Interruptions(Bench bench) {
    this.bench = bench;
    nic = bench.nic();
    data = bench.noise(bench.clogBytes());
    queuePair = nic.queuePair();
    puppet = Puppet.connectedTo(bench, nic, queuePair);
  }

  /** Takes memory away now, or as another thread might: just as a socket call is given it. */
  private void lose(Memory memory, boolean inCall) {
    if (inCall) {
      bench.network.observeCalls(
          nic.node,
          buffer -> {
            if (memory.isMapped()
                && MemorySegment.ofBuffer(buffer).scope().equals(memory.segment().scope())) {
              memory.takeAway(true);
            }
          });
    } else {
      memory.takeAway(bench.oneIn(2));
    }
  }

  /** The source of a read goes, while its answer is being sent or waits behind another. */
  void answer() {
    Memory first = nic.memory(data.length).fill(data);
    Memory second = nic.memory(100).fill(Arrays.copyOf(data, 100));
    puppet.reading = false;
    puppet
        .send(first.read(0))
        .send(second.read(1))
        .send(new WireFrame(WireFrame.PROBE).sequence(2));
    puppet.flush();
    nic.expectNothing();
    int victim = bench.oneOf(0, 0, 1);
    lose(victim == 0 ? first : second, victim == 0 && bench.oneIn(3));
    puppet.reading = true;
    byte[] answer = puppet.next().payload();
    if (victim == 1) {
      Check.that(Arrays.equals(data, answer), "a read before the one that failed is wrong");
      answer = puppet.next().payload();
    }
    int cut = Arrays.mismatch(data, answer);
    Check.that(
        cut >= 0 && Arrays.equals(answer, Arrays.copyOf(Arrays.copyOf(data, cut), answer.length)),
        "a read that was cut short is not filled up with zeros");
    puppet.expect(
        new WireFrame(WireFrame.REFUSED).acknowledged(victim).reason(WireFrame.BAD_ACCESS));
    nic.take(Event.QueuePairFailed.class);
    puppet.expectNoFrame();
    Check.equal("requests acknowledged", victim, puppet.acknowledged());
    nic.expectNothing();
  }

  /** The source of a send goes, or its queue pair fails. The peer must never get a whole frame. */
  void request() {
    Memory source = nic.memory(data.length).fill(data);
    nic.post(queuePair, Nic.request().probe(0));
    puppet.next();
    puppet.reading = false;
    nic.post(queuePair, source.addTo(Nic.request().send(1)), Nic.request().probe(2));
    // The acknowledgement of this cannot leave behind half a frame.
    puppet.send(new WireFrame(WireFrame.PROBE)).flush();
    nic.expectNothing();
    puppet.reading = true;
    if (bench.oneIn(2)) {
      if (bench.oneIn(2)) {
        // A failure that is not the oldest request's is not reported.
        lose(source, false);
        nic.expectNothing();
      }
      queuePair.fail();
      source.reuse();
      nic.rouse();
      nic.expect(0, WorkStatus.FLUSHED);
      nic.expect(1, WorkStatus.FLUSHED);
    } else {
      lose(source, bench.oneIn(3));
      nic.expectNothing();
      puppet.acknowledge(1);
      nic.expect(0, WorkStatus.SUCCESS);
      nic.expect(1, WorkStatus.LOCAL_PROTECTION_ERROR);
    }
    nic.expect(2, WorkStatus.FLUSHED);
    queuePair.disconnect();
    nic.rouse();
    puppet.expectEnd();
    Check.that(
        !puppet.hasFrame() && puppet.bytesRead() < data.length, "a torn request is filled up");
  }

  /** The place that a send, a write or read data goes to is taken away, or its queue pair is. */
  void arrival() {
    Memory target = nic.memory(data.length);
    int type = bench.oneOf(WireFrame.SEND, WireFrame.WRITE, WireFrame.READ_DATA);
    WireFrame frame = target.aim(new WireFrame(type)).payload(data);
    if (type == WireFrame.READ_DATA) {
      nic.post(queuePair, target.addTo(Nic.request().read(1, 0, 0)));
      puppet.next();
    } else {
      nic.receive(queuePair, target.addTo(Nic.request().receive(1)));
      frame = bench.oneIn(2) ? frame.immediate(1) : frame;
    }
    byte[] bytes = frame.toBytes();
    int way = bench.random.nextInt(5);
    int split = way == 0 ? 100 : bench.oneOf(100, 50_000, bytes.length - 1);
    puppet.send(Arrays.copyOf(bytes, split)).flush();
    nic.expectNothing();
    puppet.send(Arrays.copyOfRange(bytes, split, bytes.length));
    if (way < 3) {
      lose(target, way == 0);
      expectLoss(type);
    } else if (way == 3) {
      queuePair.fail();
      target.reuse();
      nic.rouse();
      nic.expect(1, WorkStatus.FLUSHED);
    } else {
      queuePair.close();
      target.reuse();
      nic.rouse();
    }
    puppet.flush();
    nic.expectNothing();
    Check.equal("requests acknowledged", 0, puppet.acknowledged());
  }

  /** A shared receive that is half full goes back to its owner when its queue pair is closed. */
  void sharedReceive() {
    SharedReceiveQueue shared = nic.domain.createSharedReceiveQueue(1, 1);
    nic.closeWith(shared::close);
    QueuePair user = nic.queuePair(spec -> spec.sharedReceiveQueue(shared));
    nic.receive(shared, nic.memory(2).addTo(Nic.request().receive(1)));
    Puppet.connectedTo(bench, nic, user).send(new WireFrame(WireFrame.SEND).length(2)).flush();
    nic.expectNothing();
    user.close();
    nic.rouse();
    nic.expect(1, WorkStatus.FLUSHED);
  }

  private void expectLoss(int type) {
    if (type == WireFrame.WRITE) {
      puppet.expect(new WireFrame(WireFrame.REFUSED).reason(WireFrame.BAD_ACCESS));
      nic.expect(1, WorkStatus.FLUSHED);
      nic.take(Event.QueuePairFailed.class);
      return;
    }
    nic.expect(1, WorkStatus.LOCAL_PROTECTION_ERROR);
    if (type == WireFrame.SEND) {
      puppet.expect(new WireFrame(WireFrame.REFUSED).reason(WireFrame.OPERATION_FAILED));
    }
  }

  /** A refusal waits for the answers before it, and its owner hears of it even if the peer goes. */
  void refusal() {
    Memory source = nic.memory(data.length).fill(data);
    nic.receive(queuePair, Nic.request().receive(1));
    puppet.reading = false;
    Memory target = nic.memory(2);
    byte[] write =
        target.aim(new WireFrame(WireFrame.WRITE)).sequence(1).payload(new byte[2]).toBytes();
    puppet.send(source.read(0)).send(Arrays.copyOf(write, write.length - 1)).flush();
    nic.expectNothing();
    lose(target, false);
    puppet.send(new byte[1]).flush();
    nic.expectNothing();
    if (bench.oneIn(2)) {
      puppet.close();
      nic.take(Event.Disconnected.class);
    } else {
      puppet.reading = true;
      puppet.expect(new WireFrame(WireFrame.READ_DATA).payload(data));
      puppet.expect(new WireFrame(WireFrame.REFUSED).acknowledged(1).reason(WireFrame.BAD_ACCESS));
    }
    nic.take(Event.QueuePairFailed.class);
    nic.expect(1, WorkStatus.FLUSHED);
    nic.expectNothing();
  }
}
