package dev.twinwire.scenarios.drill;

import static dev.twinwire.scenarios.drill.Rig.PROMPTLY;

import dev.twinwire.Arrival;
import dev.twinwire.Buffer;
import dev.twinwire.Listener;
import dev.twinwire.RequestFailedException;
import dev.twinwire.SharedListener;
import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.spi.Host;
import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Connections pass between threads while others reject them, and while listeners pause and workers
 * close. Each connect must end promptly, and long before any time-out could end it.
 */
final class HandOverRace {
  private static final InetSocketAddress ANY = new InetSocketAddress(0);

  private final Rig rig;
  private final Dice dice;
  private final Twinwire context;
  private final SharedWorker client;
  private int accepted;
  private int connected;
  private int freed;
  private boolean struck;
  private boolean over;
  private @Nullable Worker taker;

  HandOverRace(Rig rig) {
    this.rig = rig;
    dice = rig.dice;
    context = rig.context(settings -> settings);
    client = rig.context(settings -> settings).newSharedWorker();
  }

  void run() throws Exception {
    if (dice.oneIn(2)) {
      shared();
    } else {
      bare();
    }
    Check.that(
        struck ? connected <= accepted : connected == accepted,
        connected + " connects succeed of " + accepted + " that were accepted");
  }

  private void shared() throws Exception {
    List<SharedWorker> workers = List.of(context.newSharedWorker(), context.newSharedWorker());
    SharedListener listener =
        workers
            .getFirst()
            .distribute(
                ANY,
                workers,
                incoming -> {
                  accepted++;
                  incoming.accept();
                });
    rig.together(
        () -> connect(listener.address()),
        () -> connect(listener.address()),
        () -> {
          rig.dawdle();
          listener.pause();
          rig.dawdle();
          listener.resume();
        },
        () -> strike(dice.oneIn(2) ? listener::close : dice.of(workers)::close));
    if (!struck) {
      for (int i = 0; i < connected; i++) {
        rig.within(PROMPTLY, "an accept", listener::accept);
      }
      for (SharedWorker worker : workers) {
        Check.equal(connected / 2, worker.statistics().endpoints(), "a worker's share");
      }
    }
  }

  private void bare() throws Exception {
    rig.start("the taker", this::take);
    rig.until("the taker", () -> taker != null);
    Worker target = Check.present(taker, "the taker");
    try (Worker boss = context.newWorker()) {
      Listener listener = boss.distribute(ANY, arrival -> handOver(arrival, target));
      rig.start(
          "the client",
          () -> {
            try {
              connect(listener.address());
            } finally {
              over = true;
              boss.wake();
              target.wake();
            }
          });
      serve(boss);
    }
  }

  private void handOver(Arrival arrival, Worker target) {
    rig.start("a rival", () -> strike(arrival::reject));
    arrival.handTo(
        target,
        incoming -> {
          accepted++;
          incoming.accept();
        });
  }

  /** Two threads free each of its buffers, and exactly one may succeed. */
  private void take() throws Exception {
    try (Worker worker = context.newWorker()) {
      taker = worker;
      List<Buffer> buffers = List.of(worker.allocate(64), worker.allocate(5000));
      rig.together(() -> free(buffers), () -> free(buffers), () -> free(buffers.reversed()));
      Check.equal(buffers.size(), freed, "the frees that succeeded");
      if (dice.oneIn(4)) {
        rig.dawdle();
        struck = true;
      } else {
        serve(worker);
      }
    }
  }

  private void free(List<Buffer> buffers) {
    for (Buffer buffer : buffers) {
      try {
        buffer.close();
        freed++;
      } catch (IllegalStateException _) {
        // Another thread was first.
      }
    }
  }

  private void serve(Worker worker) {
    while (!over) {
      if (worker.progress() == 0) {
        worker.awaitWork(Host.UNLIMITED);
      }
    }
  }

  private void connect(InetSocketAddress address) throws Exception {
    for (int i = 0; i < 2; i++) {
      rig.within(
          PROMPTLY,
          "a connect",
          () -> {
            try {
              client.connect(address);
              connected++;
            } catch (RequestFailedException e) {
              Check.that(struck, "a connect does not fail without a cause: " + e);
            }
          });
    }
  }

  private void strike(Runnable blow) {
    if (dice.oneIn(3)) {
      rig.dawdle();
      struck = true;
      blow.run();
    }
  }
}
