package dev.twinwire.scenarios.drill;

import static dev.twinwire.scenarios.drill.Rig.PROMPTLY;

import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import dev.twinwire.memory.MemoryClient;
import dev.twinwire.memory.MemoryException;
import dev.twinwire.memory.MemoryServer;
import dev.twinwire.memory.Space;
import dev.twinwire.memory.Transaction;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.spi.TransportException;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;

/** Threads use one memory client, watch its server, wait for that to stop, and close it. */
final class ServerRace {
  /** Where the protocol has its calls go. */
  private static final int HANDLER = 0x5457_524D;

  private final Rig rig;
  private final Dice dice;
  private final Twinwire context;
  private final MemoryServer server;
  private final MemoryClient client;
  private int commits;
  private boolean closing;

  ServerRace(Rig rig) {
    this.rig = rig;
    dice = rig.dice;
    context = rig.context(settings -> settings.isolation(true));
    server = MemoryServer.start(context, 0, 1 << 20);
    client =
        MemoryClient.builder(rig.context(settings -> settings), server.address())
            .timeout(Duration.ofSeconds(2))
            .build();
  }

  void run() throws Exception {
    if (dice.oneIn(4)) {
      Check.throwing(
          TransportException.class,
          "a second server on a port",
          () -> MemoryServer.start(context, server.address().getPort(), 1 << 20));
    }
    if (dice.oneIn(4)) {
      askAForeignServer();
    }
    for (int i = dice.below(3); i > 0; i--) {
      rig.start("a watcher", this::watch);
    }
    if (dice.oneIn(3)) {
      rig.together(() -> commit("one"), () -> commit("other"));
      Check.equal(commits, server.statistics().commits(), "the commits that a server counts");
      Check.atLeast(
          100L * commits, client.statistics().bytesWritten(), "the bytes that a client counts");
    }
    rig.together(this::close, dice.oneIn(2) ? this::close : () -> commit("last"));
  }

  /** Something else listens at the address, and answers with anything or with an error. */
  private void askAForeignServer() {
    SharedWorker foreign = context.newSharedWorker();
    InetSocketAddress address = foreign.listen(0).address();
    MemorySegment noise = Payload.of(dice.below(1000), (int) dice.magnitude(40));
    foreign.handle(HANDLER, dice.oneIn(4) ? null : call -> call.reply(noise));
    MemoryClient misled = MemoryClient.of(rig.context(settings -> settings), address);
    Check.throwing(MemoryException.class, "a foreign server", () -> misled.create("space"));
  }

  private void watch() {
    boolean interrupted = dice.oneIn(2);
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    server.awaitStop();
    Check.that(
        closing && Thread.interrupted() == interrupted,
        "the wait for a server's stop ends with it, and keeps the flag");
  }

  private void close() throws Exception {
    rig.sleep(dice.magnitude(30_000) * 1000);
    closing = true;
    rig.within(Rig.CLOSE_TIMEOUT + PROMPTLY, "a server's close", server::close);
    Check.equal(0, server.statistics().usedBytes(), "the bytes that a closed server holds");
  }

  private void commit(String name) {
    try (Space space = client.create(name)) {
      Transaction transaction = space.begin();
      Payload.fill(transaction.allocate(name, 100).segment(), name.length());
      transaction.commit();
      commits++;
    } catch (MemoryException e) {
      Check.that(closing, "this is not thrown while the server runs: " + e);
    }
  }
}
