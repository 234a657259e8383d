package dev.twinwire.scenarios.named;

import dev.twinwire.Arrival;
import dev.twinwire.Incoming;
import dev.twinwire.Listener;
import dev.twinwire.Status;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Link;
import dev.twinwire.scenarios.harness.Need;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Scenario;
import dev.twinwire.scenarios.harness.Side;
import dev.twinwire.spi.TransportException;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** Listeners that pause, and that serve several workers. */
final class Accepting {
  private static final InetSocketAddress ANY = new InetSocketAddress(0);

  private Accepting() {}

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "distribute",
            "one port serves several workers, whose connections outlive the one that listened",
            Accepting::distribute,
            Need.pinnedMib(8)),
        Scenario.of(
            "distribute-refusals",
            "a connection that no worker takes is refused, and nothing is left of it",
            Accepting::refusals,
            Need.pinnedMib(8)),
        Scenario.of(
            "pause-accepts",
            "a paused listener lets peers wait, and takes them when it resumes",
            Accepting::pause));
  }

  private static void distribute(Cluster cluster) {
    Node boss = cluster.node("boss");
    List<Node> workers = List.of(cluster.sibling("one", boss), cluster.sibling("two", boss), boss);
    Node client = cluster.node("client");
    List<Side> accepted = new ArrayList<>();
    Listener listener =
        boss.worker()
            .distribute(
                ANY,
                arrival -> {
                  Node taker = workers.get(accepted.size());
                  arrival.handTo(
                      taker.worker(),
                      incoming -> {
                        if (taker.name().equals(text(incoming))) {
                          accepted.add(taker.adopt(incoming.accept()));
                        }
                      });
                });
    List<Link> links = new ArrayList<>();
    for (Node worker : workers) {
      Node.Attempt attempt =
          client.dial(listener.address(), worker.name().getBytes(StandardCharsets.UTF_8));
      attempt.op().done();
      links.add(new Link(attempt.side(), accepted.getLast()));
      Check.equal(1, worker.statistics().endpoints(), worker.name() + "'s endpoints");
      Check.equal(listener.address(), links.getLast().b().endpoint().localAddress(), "its address");
    }
    links.removeLast().verifyUsable();
    boss.close();
    links.forEach(Link::verifyUsable);
  }

  private static String text(Incoming incoming) {
    return new String(incoming.token(), StandardCharsets.UTF_8);
  }

  private static void refusals(Cluster cluster) {
    Node boss =
        cluster.node("boss", settings -> settings.connectTimeout(cluster.beat().multipliedBy(8)));
    Node gone = cluster.sibling("gone", boss);
    gone.close();
    Node client = cluster.node("client");
    List<Arrival> arrivals = new ArrayList<>();
    Listener listener = boss.worker().distribute(ANY, arrivals::add);
    List<Runnable> fates =
        List.of(
            () -> arrivals.getLast().reject(),
            () -> arrivals.getLast().handTo(gone.worker(), Incoming::accept),
            () -> {}, // Its time runs out.
            listener::close);
    for (Runnable fate : fates) {
      int before = arrivals.size();
      Node.Attempt attempt = client.dial(listener.address(), new byte[0]);
      cluster.until("an arrival", () -> arrivals.size() > before);
      fate.run();
      attempt.op().ends(Status.REFUSED);
      Check.throwing(
          TransportException.class,
          "adopting what was rejected",
          () -> boss.worker().adopt(arrivals.getLast(), Incoming::accept));
    }
  }

  private static void pause(Cluster cluster) {
    Node server = cluster.node("server");
    Node client = cluster.node("client");
    List<Side> accepted = new ArrayList<>();
    List<Listener> listener = new ArrayList<>();
    listener.add(
        server
            .worker()
            .listen(
                new InetSocketAddress(server.worker().address(), 0),
                incoming -> {
                  accepted.add(server.adopt(incoming.accept()));
                  listener.getFirst().pause();
                }));
    listener.getFirst().pause();
    List<Node.Attempt> attempts = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      attempts.add(client.dial(listener.getFirst().address(), new byte[0]));
    }
    for (int count = 0; count < 2; count++) {
      cluster.linger();
      Check.equal(count, accepted.size(), "connections taken");
      listener.getFirst().resume();
      int before = count;
      cluster.until("one more connection", () -> accepted.size() > before);
    }
    listener.getFirst().close();
    Check.equal(
        List.of("done", "done", "refused"),
        attempts.stream().map(each -> each.op().await().status().name()).sorted().toList(),
        "how the connects ended");
  }
}
