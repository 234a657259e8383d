package dev.twinwire.scenarios.drill;

import dev.twinwire.Buffer;
import dev.twinwire.LimitException;
import dev.twinwire.RequestFailedException;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.sim.SimNode;
import dev.twinwire.spi.TransportException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;

/**
 * A host refuses pages or pins while a worker starts, connects and serves. What cannot do without
 * them says so and leaves nothing behind, and all else goes on.
 */
final class Shortages {
  private static final int ECHO = 1;

  private final Rig rig;
  private final Dice dice;
  private final Twinwire context;
  private final SimNode node;

  Shortages(Rig rig) {
    this.rig = rig;
    dice = rig.dice;
    context = rig.context(settings -> settings);
    node = rig.node();
  }

  void run() throws Exception {
    rig.preemption.end();
    SharedWorker server = start();
    server.handleLent(ECHO, call -> call.reply(call.body()));
    InetSocketAddress address = server.listen(0).address();
    SharedWorker client = rig.context(settings -> settings).newSharedWorker();
    refuseSoon();
    SharedEndpoint endpoint;
    try {
      endpoint = client.connect(address);
    } catch (RequestFailedException e) {
      Check.mentions("no room", e.detail(), "the refusal of a connection");
      node.clearPlannedFaults();
      endpoint = client.connect(address);
    }
    for (int key = 0; key < 6; key++) {
      refuseSoon();
      int size = (int) dice.magnitude(40_000);
      if (dice.oneIn(2)) {
        allocate(server, dice.oneIn(4) ? (1 << 20) + size : size);
      } else {
        call(endpoint, Payload.of(key, size));
      }
    }
    node.clearPlannedFaults();
    endpoint.call(ECHO, Payload.of(0, 20_000));
  }

  private void refuseSoon() {
    if (dice.oneIn(3)) {
      node.refuseRegistration(1 + dice.below(2));
    } else {
      node.refuseMapping(1 + dice.below(2));
    }
  }

  private SharedWorker start() {
    boolean tight = dice.oneIn(2);
    if (tight) {
      node.setPinLimit(dice.between(0, 24) << 12);
    } else {
      refuseSoon();
    }
    try {
      context.newWorker().close();
    } catch (LimitException | TransportException e) {
      Check.mentions(tight ? "ulimit -l" : "", e.getMessage(), "the refusal of a worker");
      Check.that(!tight || e instanceof LimitException, "a low pin limit is a limit");
    }
    Check.equal(
        0,
        context.pinnedBytes() + node.resources().mappings() + node.resources().domains(),
        "what a worker leaves");
    node.clearPlannedFaults();
    node.setPinLimit(node.profile().pinLimitBytes());
    return context.newSharedWorker();
  }

  private static void call(SharedEndpoint endpoint, MemorySegment body)
      throws InterruptedException {
    try {
      Check.equal(
          -1, body.mismatch(endpoint.call(ECHO, body)), "the first byte in which a reply differs");
    } catch (RequestFailedException e) {
      Check.that(
          e.isSafeToRetry() && e.detail().contains("no memory"), "a call does not end as " + e);
    }
  }

  private static void allocate(SharedWorker worker, long bytes) {
    try (Buffer buffer = worker.allocate(bytes)) {
      Check.equal(bytes, buffer.segment().fill((byte) 1).byteSize(), "the size of a buffer");
    } catch (LimitException e) {
      Check.mentions("free", e.getMessage(), "the refusal of a buffer");
    }
  }
}
