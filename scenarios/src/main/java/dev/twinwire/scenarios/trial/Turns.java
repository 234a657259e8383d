package dev.twinwire.scenarios.trial;

import static dev.twinwire.scenarios.trial.Bench.MICROSECOND;
import static dev.twinwire.scenarios.trial.Bench.MILLISECOND;

import dev.twinwire.scenarios.conformance.Check;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.SharedReceiveQueue;
import dev.twinwire.spi.WorkRequest;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Which of its sockets a device serves, and when. */
final class Turns {
  private static final int LARGE_BUFFERS = 16;

  /** The stated 4.25 MiB, and 512 bytes for each of a few more connections. */
  private static final long MOST_BUFFER_BYTES = (17 << 18) + 8 * 512;

  private Turns() {}

  /** The owner can repost a shared receive before the next socket is read, and none is left out. */
  static void burstIntoSharedQueue(Bench bench) {
    Nic nic = bench.nic();
    SharedReceiveQueue shared = nic.domain.createSharedReceiveQueue(1, 0);
    nic.closeWith(shared::close);
    List<Puppet> peers =
        Stream.generate(() -> nic.queuePair(spec -> spec.sharedReceiveQueue(shared)))
            .limit(5)
            .map(queuePair -> Puppet.connectedTo(bench, nic, queuePair))
            .toList();
    nic.onDone = _ -> nic.receive(shared, Nic.request().receive(0));
    nic.receive(shared, Nic.request().receive(0));
    peers.forEach(peer -> peer.send(new WireFrame(WireFrame.SEND)));
    bench.sendUnheard();
    for (Puppet peer : peers) {
      bench.until("an answer", () -> peer.acknowledged() == 1 || peer.hasFrame());
      Check.that(!peer.hasFrame(), "a send is turned away although its receive was about to come");
    }
  }

  /** A socket that is read at every poll does not keep the device from the others. */
  static void busyNeighbour(Bench bench) {
    Nic nic = bench.nic();
    List<Puppet> busy =
        Stream.generate(() -> Puppet.connectedTo(bench, nic, nic.queuePair()))
            .limit(bench.oneOf(1, 5))
            .toList();
    Puppet quiet = Puppet.connectedTo(bench, nic, nic.queuePair());
    int rounds = 0;
    for (; quiet.acknowledged() == 0; rounds++) {
      Check.that(rounds < 400, "a quiet connection starves beside a busy one");
      WireFrame probe = new WireFrame(WireFrame.PROBE).sequence(rounds);
      busy.forEach(peer -> peer.send(probe).pump());
      if (rounds == 100) {
        quiet.send(new WireFrame(WireFrame.PROBE));
      }
      quiet.pump();
      bench.freeze(20 * MICROSECOND);
      nic.poll();
    }
    nic.rouse();
    int sent = rounds;
    busy.forEach(peer -> peer.expectAcknowledged(sent));

    // When a busy socket falls quiet, an owner who only polls must still hear of it.
    for (int i = 0; i < 40; i++) {
      bench.freeze(MILLISECOND);
      nic.poll();
    }
    Puppet last = bench.oneOf(busy).send(new WireFrame(WireFrame.PROBE).sequence(sent));
    for (int i = 0; last.acknowledged() == sent; i++) {
      Check.that(i < 400, "a connection that was busy is not heard again");
      last.pump();
      bench.freeze(50 * MICROSECOND);
      nic.poll();
    }
  }

  /** A device that closes reads what is left, so that its peer gets no reset. */
  static void lastTurn(Bench bench) {
    Nic nic = bench.nic();
    QueuePair queuePair = nic.queuePair();
    Puppet peer = Puppet.connectedTo(bench, nic, queuePair);
    bench.pass(Bench.MOMENT);
    peer.send(new WireFrame(WireFrame.PROBE));
    bench.sendUnheard();
    nic.close();
    peer.expectEnd();
    bench.pass(MILLISECOND);
    Check.that(!peer.send(new byte[1]).flush().wasReset(), "a closing device resets its peer");
  }

  /** A long answer goes on after the device has let other sockets have their turn. */
  static void longTurn(Bench bench) {
    Nic nic = bench.nic();
    Puppet peer = Puppet.connectedTo(bench, nic, nic.queuePair());
    Memory source = nic.memory(5 << 20);
    bench.network.limitBuffers(2 * source.length, 2 * source.length);
    peer.send(source.read(0));
    bench.sendUnheard();
    peer.expectAcknowledged(1);
  }

  /** A connection's own requests and its answers take turns, however many of either wait. */
  static void requestsAndAnswers(Bench bench) {
    Nic nic = bench.nic();
    Memory memory = nic.memory(bench.clogBytes());
    QueuePair queuePair = nic.queuePair();
    Puppet peer = Puppet.connectedTo(bench, nic, queuePair);
    peer.reading = false;
    for (int i = 0; i < 4; i++) {
      peer.send(memory.read(i)).flush();
      nic.post(queuePair, memory.addTo(Nic.request().send(i)));
    }
    nic.expectNothing();
    peer.reading = true;
    long sends =
        Stream.generate(peer::next).limit(4).filter(f -> f.type() == WireFrame.SEND).count();
    Check.that(sends > 1 && sends < 4, "of four frames in a row, " + sends + " are requests");
  }

  /** Peers that stall take a bounded amount of buffers, give them back, and stop nobody else. */
  static void stalledPeers(Bench bench) {
    Nic nic = bench.nic();
    bench.network.limitBuffers(1, 1024);
    Memory memory = nic.memory(4096);
    long firstBytes = 0;
    for (int wave = 0; wave < 2; wave++) {
      List<QueuePair> stalled = new ArrayList<>();
      while (stalled.size() < LARGE_BUFFERS + 2) {
        QueuePair queuePair = nic.queuePair();
        stalled.add(queuePair);
        Puppet.connectedTo(bench, nic, queuePair).reading = false;
        nic.post(queuePair, memory.addTo(Nic.request().send(0)));
      }
      expectInlineSendsPass(bench, nic);
      long bytes = bench.network.deviceBytes(nic.node);
      Check.that(bytes <= MOST_BUFFER_BYTES, "stalled peers hold " + bytes + " bytes of buffers");
      Check.that(wave == 0 || bytes == firstBytes, "closed connections keep their buffers");
      firstBytes = bytes;
      stalled.forEach(QueuePair::close);
      nic.rouse();
      bench.pass(6 * Bench.SECOND);
    }
  }

  private static void expectInlineSendsPass(Bench bench, Nic nic) {
    QueuePair queuePair = nic.queuePair();
    Puppet peer = Puppet.connectedTo(bench, nic, queuePair);
    byte[] data = bench.noise(Nic.INLINE_BYTES);
    WorkRequest send = Nic.request().send(0).inline(MemorySegment.ofArray(data), 0, data.length);
    nic.post(queuePair, send, send, send);
    for (int i = 0; i < 3; i++) {
      peer.expect(new WireFrame(WireFrame.SEND).sequence(i).payload(data));
    }
  }
}
