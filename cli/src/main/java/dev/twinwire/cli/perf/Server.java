package dev.twinwire.cli.perf;

import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Incoming;
import dev.twinwire.Listener;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The end that serves one client, on that client's terms. */
public final class Server {
  private final Twinwire context;
  private final Patience patience;
  private final Jvm jvm = new Jvm();
  private volatile @Nullable Worker waiting;
  private volatile boolean abandoned;
  private @Nullable Visit visit;

  private record Visit(Endpoint endpoint, Plan plan) {}

  /** Creates a server that does not listen yet, and will give its client this long to answer. */
  public Server(Twinwire context, Duration timeout) {
    this.context = context;
    this.patience = Patience.of(context.host(), timeout);
  }

  /**
   * Waits for a client and serves it, on the calling thread.
   *
   * @param listening is told the address once a client can connect
   * @return the client's figures
   * @throws PerfException if the run fails
   */
  public Figures run(int port, Consumer<InetSocketAddress> listening) {
    try (Worker worker = context.newWorker();
        Storage storage = new Storage(worker)) {
      Visit client = awaitClient(worker, port, listening);
      try {
        Figures figures =
            serve(
                new Traffic(worker, client.endpoint(), client.plan(), storage, patience),
                client.plan());
        worker.await(client.endpoint().close(Completion.IGNORE));
        return figures;
      } finally {
        worker.await(client.endpoint().abort(Completion.IGNORE));
      }
    }
  }

  /** Ends the wait for a client. Any thread. */
  void abandon() {
    abandoned = true;
    Worker worker = waiting;
    if (worker != null) {
      worker.wake();
    }
  }

  private Visit awaitClient(Worker worker, int port, Consumer<InetSocketAddress> listening) {
    waiting = worker;
    try (Listener listener = worker.listen(port, this::admit)) {
      listening.accept(listener.address());
      while (visit == null) {
        if (abandoned) {
          throw new PerfException("no client came");
        }
        if (worker.progress() == 0) {
          worker.awaitWork(Long.MAX_VALUE);
        }
      }
      return visit;
    }
  }

  private void admit(Incoming incoming) {
    if (visit != null) {
      incoming.reject("another client is being served");
      return;
    }
    try {
      Plan plan = Plan.fromToken(incoming.token()).requireCalls(false);
      visit = new Visit(incoming.accept(), plan);
    } catch (IllegalArgumentException e) {
      incoming.reject(String.valueOf(e.getMessage()));
    }
  }

  private Figures serve(Traffic traffic, Plan plan) {
    // Between rounds, a client with --repeat waits for its user.
    for (long[] order = traffic.hear(); order[0] != Order.FINISH; order = traffic.hearWhenever()) {
      traffic.tell();
      long heapBefore = jvm.bytesAllocatedByThisThread();
      if (order[0] == Order.PING_PONG) {
        traffic.pong(order[1]);
      } else if (order[0] == Order.STREAM) {
        traffic.receiveStream(order[1]);
      } else {
        throw new PerfException("the client gave the unknown order " + order[0]);
      }
      traffic.tell(jvm.bytesAllocatedByThisThread() - heapBefore, jvm.millisSpentCompiling());
    }
    return Figures.fromWords(plan, traffic.hear());
  }
}
