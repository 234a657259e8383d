package dev.twinwire.scenarios.stream;

import dev.twinwire.Endpoint;
import dev.twinwire.Settings;
import dev.twinwire.core.inspect.Probe;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Side;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * Random steps on a few connections. Then all that was not broken on purpose must drain: every
 * write ends, and every reader gets all bytes and the end. No time-out can help with that, since
 * each is longer than the cluster's patience.
 */
public final class Storm {
  private static final long KIB = 1024;
  private static final int MOST_CONNECTS = 6;
  private static final long STEP_NANOS = 50_000_000;
  private static final Duration NEVER = Duration.ofMinutes(10);

  private final Cluster cluster;
  private final Dice dice;
  private final boolean violent;
  private final Memories memories;
  private final List<Node> nodes = new ArrayList<>();
  private final Node client;
  private final Reception reception;
  private int connects;

  /** Sets up a storm's nodes, whose names begin with a prefix. */
  public Storm(Cluster cluster, Dice dice, String prefix) {
    long pageBytes = cluster.host(prefix + "survey").host().pageBytes();
    this.cluster = cluster;
    this.dice = dice;
    violent = dice.oneIn(2);
    boolean large = dice.oneIn(6);
    memories = new Memories(dice, large ? 700 * KIB : dice.of(300, 5 * KIB, 40 * KIB));
    nodes.add(cluster.node(prefix + "server", settings -> draw(settings, large, 768 * pageBytes)));
    for (int i = dice.below(3); i > 0; i--) {
      nodes.add(cluster.sibling(prefix + "worker " + i, nodes.getFirst()));
    }
    reception = new Reception(List.copyOf(nodes), memories);
    long pinned = (dice.oneIn(3) ? 64 : 768) * pageBytes;
    client = cluster.node(prefix + "client", settings -> draw(settings, large, pinned));
    nodes.add(client);
  }

  /** Runs a few storms, one after another, as a scenario on any backend. */
  public static void runSome(Cluster cluster) {
    for (int seed = cluster.iterations("storms", 24, 3); seed > 0; seed--) {
      Storm storm = new Storm(cluster, new Dice(seed), "storm " + seed + " ");
      storm.run();
      storm.nodes.forEach(Node::close);
    }
  }

  private Settings.Builder draw(Settings.Builder settings, boolean large, long pinLimitBytes) {
    return settings
        .packetBytes((int) (large ? 4 * KIB : dice.of(256, 300, KIB, 4 * KIB)))
        .packetWindow((int) dice.of(2, 3, 8))
        .sharedReceiveBuffers((int) dice.of(2, 8))
        .eagerBytes((int) dice.of(0, 100, 4 * KIB, 32 * KIB, 32 * KIB))
        .chunkBytes((int) (large ? dice.of(32 * KIB, KIB * KIB) : dice.of(KIB, 9000, KIB * KIB)))
        .streamBufferBytes((int) dice.of(0, 0, 10 * KIB, 100 * KIB, 4 * KIB * KIB))
        .sharedStreamBytes(dice.of(0, 50 * KIB, 64 * KIB * KIB, 64 * KIB * KIB))
        .coalescing(!dice.oneIn(4))
        .isolation(dice.oneIn(3))
        .maxEndpoints(8)
        .pinLimitBytes(pinLimitBytes)
        .keepaliveInterval(NEVER)
        .connectTimeout(NEVER)
        .closeTimeout(NEVER);
  }

  /** Takes the steps, and drains. The caller audits the cluster. */
  public void run() {
    connect();
    for (long steps = dice.between(10, 120); steps > 0; steps--) {
      step();
      nodes.forEach(
          node -> Check.equal(List.of(), node.inspection().checkInvariants(), "broken invariants"));
    }
    drain();
  }

  /** Returns the rare situations that its workers have been in. */
  public Set<Probe> probes() {
    Set<Probe> reached = EnumSet.allOf(Probe.class);
    reached.removeIf(probe -> nodes.stream().allMatch(node -> node.inspection().hits(probe) == 0));
    return reached;
  }

  private void connect() {
    if (connects++ < MOST_CONNECTS) {
      reception.dial(client);
    }
  }

  private void step() {
    End end = dice.of(reception.ends);
    int bytes = memories.size(end.node);
    switch (dice.below(32)) {
      case 0 -> connect();
      case 1 -> reception.togglePause();
      case 2, 3 -> reception.passOn(violent);
      case 4, 5, 6, 7, 8, 9, 10 -> end.writer.write(bytes);
      case 11 -> {
        for (long i = dice.between(2, 12); i > 0; i--) {
          end.writer.write(Math.min(bytes, 20_000));
        }
      }
      case 12, 13, 14 -> end.reader.read(bytes);
      case 15, 16, 17 -> end.reader.poll(bytes);
      case 18 -> end.reader.cancel();
      case 19 -> exchangeMessage(end);
      case 20 -> finish(end);
      case 21, 24 -> {
        if (violent) {
          strike(end);
        }
      }
      case 22, 23 -> end.node.worker().progress();
      default -> pass();
    }
  }

  /** All steps together must stay below a device's own limit on a handshake. */
  private void pass() {
    long start = cluster.nanoTime();
    for (long i = dice.magnitude(300); i > 0 && cluster.nanoTime() - start < STEP_NANOS; i--) {
      cluster.step();
    }
  }

  /** However full its stream is, a connection carries messages. */
  private void exchangeMessage(End end) {
    End peer = end.peer;
    if (peer != null && !end.fate.broken && !end.closed && !peer.closed) {
      MemorySegment room = Payload.blank((int) dice.of(8, 6000));
      new Side(end.node, end.endpoint).send(1, Payload.of(9, (int) room.byteSize()));
      new Side(peer.node, peer.endpoint).receive(1, room).done();
      Payload.verify(room, 9);
    }
  }

  private void finish(End end) {
    if (dice.oneIn(2)) {
      end.writer.shutDown();
    } else if (dice.oneIn(2)) {
      // A close gives up a connect that has nothing to deliver.
      end.fate.broken |= end.endpoint.state() == Endpoint.State.CONNECTING;
      end.closed = true;
      end.endpoint.close();
    }
  }

  private void strike(End end) {
    switch (dice.below(12)) {
      case 0, 1 -> {
        end.fate.broken = true;
        end.closed = true;
        new Side(end.node, end.endpoint).abort();
      }
      case 2 -> {
        reception.doubtAll();
        end.node.faults().failQueuePair(dice.below(MOST_CONNECTS));
      }
      case 3 -> reception.close();
      case 7, 8, 9 -> {
        // An end or a cancel that follows a write closely meets it in mid-transfer.
        end.writer.write(memories.size(end.node));
        if (dice.oneIn(2)) {
          end.writer.shutDown();
        }
        pass();
        strike(end);
      }
      case 4 -> end.writer.loseMemory();
      case 5, 6 -> end.node.faults().posts().once(1 + dice.magnitude(20));
      default -> end.writer.cancel();
    }
  }

  private void drain() {
    cluster.until(
        "the connects to end",
        () -> {
          reception.open();
          return reception.ends.stream()
              .noneMatch(end -> end.peer == null && end.endpoint.state() != Endpoint.State.CLOSED);
        });
    List<End> ends = List.copyOf(reception.ends);
    // Some readers stand still until the others are through, which must not need them.
    List<End> first = ends.stream().filter(_ -> dice.oneIn(2)).toList();
    ends.forEach(end -> end.writer.shutDown());
    readToEnd(first);
    readToEnd(ends);
    cluster.until("the writes to end", () -> ends.stream().allMatch(end -> end.writer.isIdle()));
    for (End end : ends) {
      if (end.peer != null && !end.fate.broken && !end.closed) {
        Check.that(end.reader.sawEnd && end.peer.writer.isAllRead(), "a stream is read whole");
      }
    }
    reception.close();
  }

  private void readToEnd(List<End> ends) {
    boolean polls = dice.oneIn(3);
    cluster.until(
        "the streams to end",
        () -> {
          boolean done = true;
          for (End end : ends) {
            Reader reader = end.reader;
            boolean over = reader.sawEnd || reader.sawFailure;
            done &= over && reader.isIdle();
            if (!over && polls) {
              reader.poll(5000);
            } else if (!over && reader.isIdle()) {
              reader.read((int) dice.of(3000, 70_000));
            }
          }
          return done;
        });
  }
}
