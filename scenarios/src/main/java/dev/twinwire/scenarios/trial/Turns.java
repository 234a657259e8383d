package dev.twinwire.scenarios.trial;

import static dev.twinwire.scenarios.trial.Bench.MICROSECOND;
import static dev.twinwire.scenarios.trial.Bench.MILLISECOND;

import dev.twinwire.scenarios.conformance.Check;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.SharedReceiveQueue;
import java.util.List;
import java.util.stream.Stream;

/** Which of its sockets a device serves, and when. */
final class Turns {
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
    sendUnheard(bench, peers);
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
    sendUnheard(bench, List.of(peer.send(new WireFrame(WireFrame.PROBE))));
    nic.close();
    peer.expectEnd();
    bench.pass(MILLISECOND);
    Check.that(!peer.send(new byte[1]).flush().wasReset(), "a closing device resets its peer");
  }

  /** Lets what the peers have to send arrive while no device is polled. */
  private static void sendUnheard(Bench bench, List<Puppet> peers) {
    for (int i = 0; i < 100; i++) {
      peers.forEach(Puppet::pump);
      bench.freeze(100 * MICROSECOND);
    }
  }
}
