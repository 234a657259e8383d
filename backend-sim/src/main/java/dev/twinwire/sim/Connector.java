package dev.twinwire.sim;

import dev.twinwire.spi.Event;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One queue pair's part in the connection protocol: request, reply, ready, and a farewell from each
 * side. Messages, the events that report them and data all travel apart. As a task, it is the
 * time-out of the handshake.
 */
final class Connector extends Task {
  private enum State {
    IDLE,
    REQUESTED,
    ACCEPTED,
    ESTABLISHED,
    ENDED
  }

  /** rdma_cm pads private data to the room in its message. */
  private static final int REQUEST_BYTES = 56;

  private static final int REPLY_BYTES = 196;
  private static final int REJECT_BYTES = 148;

  /** How long the network gets to carry a message, and how long a host gets to answer one. */
  private static final long TRANSIT_NANOS = 3_000_000_000L;

  private static final long DECISION_NANOS = 60_000_000_000L;

  /** The messages of one side to the other. */
  record Line(Link link, SimNode to, Mailbox mailbox) {
    static Line open(World world, Link link, SimNode to) {
      return new Line(link, to, new Mailbox(world, () -> link.isBlockedTowards(to)));
    }

    void send(Runnable delivery) {
      mailbox.send(link.delayNanos(), delivery);
    }
  }

  private final SimQueuePair queuePair;
  private final SimProcess process;
  private final World world;
  private final Mailbox events;
  private State state = State.IDLE;
  private @Nullable InetSocketAddress localAddress;
  private @Nullable Line line;
  private @Nullable Connector peer;
  private boolean saidFarewell;
  private boolean wasStale;

  Connector(SimQueuePair queuePair) {
    this.queuePair = queuePair;
    process = queuePair.process;
    world = queuePair.world;
    events = new Mailbox(world, () -> false);
  }

  @Nullable InetSocketAddress localAddress() {
    return peer == null ? null : localAddress;
  }

  boolean isAwaitingReply() {
    return state == State.REQUESTED;
  }

  void connect(InetSocketAddress remote, byte[] privateData) {
    requireUnused();
    byte[] data = pad(process, privateData, REQUEST_BYTES);
    if (remote.isUnresolved()) {
      throw Resource.invalid("the address " + remote + " is unresolved");
    }
    InetSocketAddress source = new InetSocketAddress(process.node.address(), process.freePort());
    localAddress = source;
    begin(State.REQUESTED, "connect");
    SimNode target = process.fabric.nodeAt(remote);
    if (target != null) {
      Link link = process.fabric.link(process.node, target);
      line = Line.open(world, link, target);
      Line back = Line.open(world, link, process.node);
      line.send(() -> knock(target, remote.getPort(), source, data, back));
    }
  }

  /** The request arrives. One whose sender has just given up may still be reported. */
  private void knock(SimNode target, int port, InetSocketAddress source, byte[] data, Line back) {
    if (state != State.REQUESTED && world.now() >= due) {
      return;
    }
    SimAcceptor acceptor = target.process().acceptors.get(port);
    Connector stale = predecessorAt(target);
    if (stale != null) {
      stale.onFarewell();
      back.send(this::onStale);
    } else if (acceptor == null) {
      back.send(() -> onRejected(true, new byte[0]));
    } else if (target.faults.connectRequests.strikes()) {
      target.trace(TraceEvent.Kind.FAULT, 0, 0, 0, "connection rejected");
      reject(back, target.process(), new byte[0]);
    } else {
      if (state == State.REQUESTED) {
        world.schedule(this, DECISION_NANOS);
      }
      acceptor.offer(this, source, data, back);
    }
  }

  /** Returns the far end of a connection that had this number, if its host has not let it go. */
  private @Nullable Connector predecessorAt(SimNode target) {
    if (!process.temper().has(Quirk.MEETS_STALE_CONNECTIONS)) {
      return null;
    }
    return target.process().devices.stream()
        .flatMap(device -> device.queuePairs.stream())
        .map(each -> each.connector)
        .filter(each -> each.peer != null && each.peer.queuePair.isSilent() && !each.saidFarewell)
        .filter(each -> hasNumberOf(Objects.requireNonNull(each.peer)))
        .findFirst()
        .orElse(null);
  }

  private boolean hasNumberOf(Connector other) {
    return other.process.node.equals(process.node)
        && other.queuePair.number() == queuePair.number();
  }

  private void onStale() {
    if (state == State.REQUESTED) {
      giveUp("the peer still had a connection to an earlier queue pair of this number");
      wasStale = true;
    }
  }

  boolean wasStale() {
    return wasStale;
  }

  /** Sends this connecting side a refusal. */
  void reject(Line back, SimProcess by, byte[] privateData) {
    byte[] data = pad(by, privateData, REJECT_BYTES);
    if (!by.node.faults.poweredOff) {
      back.send(() -> onRejected(false, data));
    }
  }

  private void onRejected(boolean nobodyListens, byte[] data) {
    if (state == State.REQUESTED) {
      end(new Event.Rejected(queuePair.number(), nobodyListens, data));
    }
  }

  void accept(InetSocketAddress local, Connector caller, Line back, byte[] privateData) {
    requireUnused();
    byte[] data = pad(process, privateData, REPLY_BYTES);
    begin(State.ACCEPTED, "accept");
    localAddress = local;
    line = back;
    peer = caller;
    caller.peer = this;
    queuePair.open(Route.between(back.link(), queuePair, caller.queuePair));
    back.send(() -> caller.onReply(this, data));
  }

  private void onReply(Connector callee, byte[] data) {
    Line out = Objects.requireNonNull(line);
    if (state == State.REQUESTED && queuePair.isUnconnected()) {
      queuePair.open(Route.between(out.link(), queuePair, callee.queuePair));
      establish(data);
      out.send(callee::onReady);
      return;
    }
    if (state == State.REQUESTED) {
      giveUp("the queue pair failed while it was connecting");
    }
    out.send(callee::onFarewell);
  }

  private void onReady() {
    if (state == State.ACCEPTED) {
      establish(new byte[0]);
    }
  }

  /** Tells the peer, once, that this side has gone; unless its host or NIC cannot. */
  void hangUp() {
    if (state == State.REQUESTED || state == State.ACCEPTED) {
      giveUp("the connection was given up before it was established");
    }
    Faults faults = process.node.faults;
    Connector other = peer;
    if (line != null && other != null && !saidFarewell) {
      saidFarewell = true;
      queuePair.trace(TraceEvent.Kind.CONNECTION, "disconnect");
      if (!faults.poweredOff && !faults.deviceRemoved) {
        line.send(other::onFarewell);
        if (process.temper().confirmsDisconnects() && state == State.ESTABLISHED) {
          confirmFarewell(line, other);
        }
      }
    }
  }

  private void confirmFarewell(Line out, Connector other) {
    if (!queuePair.isSilent()) {
      out.send(() -> {
        if (other.line != null && !other.queuePair.isSilent()) {
          other.line.send(this::onFarewell);
        }
      });
    }
  }

  private void onFarewell() {
    if (state == State.ESTABLISHED) {
      end(new Event.Disconnected(queuePair.number()));
    } else if (state != State.ENDED) {
      giveUp("the peer gave up before the connection was established");
    }
  }

  @Override
  void run() {
    giveUp("the peer did not answer");
  }

  @Override
  boolean promisesChange() {
    return true;
  }

  private void requireUnused() {
    queuePair.domain.device.requireWorking();
    if ((state != State.IDLE && !wasStale) || !queuePair.isUnconnected()) {
      throw Resource.invalid("queue pair " + queuePair.number() + " has been used; create another");
    }
  }

  private void begin(State next, String call) {
    state = next;
    wasStale = false;
    queuePair.trace(TraceEvent.Kind.CONNECTION, call);
    world.progress();
    world.schedule(this, TRANSIT_NANOS);
  }

  private void establish(byte[] data) {
    moveTo(State.ESTABLISHED, new Event.Established(queuePair.number(), data));
  }

  private void giveUp(String cause) {
    end(new Event.Unreachable(queuePair.number(), cause));
  }

  private void end(Event event) {
    moveTo(State.ENDED, event);
  }

  private void moveTo(State next, Event event) {
    if (state == State.REQUESTED && peer != null) {
      world.release(peer.queuePair.route().requests()); // Its data waited for the reply.
    }
    state = next;
    world.cancel(this);
    if (!queuePair.isSilent()) {
      queuePair.domain.device.announce(events, event, queuePair, queuePair.number());
    }
  }

  private static byte[] pad(SimProcess sender, byte[] data, int room) {
    int most = sender.node.profile().limits().maxPrivateDataBytes();
    Resource.requireWithin("the length of private data", data.length, 0, most);
    return Arrays.copyOf(data, Math.max(room, data.length));
  }
}
