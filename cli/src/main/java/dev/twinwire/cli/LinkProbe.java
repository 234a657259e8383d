package dev.twinwire.cli;

import dev.twinwire.Endpoint;
import dev.twinwire.Result;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Runner;
import dev.twinwire.scenarios.harness.Venue;
import java.net.InetSocketAddress;
import java.util.Set;

/** Finds a wrong port before the link scenarios run, which would each report it as a failure. */
final class LinkProbe {
  private LinkProbe() {}

  static void requireFree(Venue venue, int port) {
    try (Cluster cluster = Runner.standAlone(venue)) {
      cluster.node("probe").worker().listen(port, incoming -> incoming.reject("not yet")).close();
    }
  }

  static void requireListener(Venue venue, String backend, InetSocketAddress address) {
    try (Cluster cluster = Runner.standAlone(venue)) {
      Worker worker = cluster.node("probe").worker();
      try (Endpoint endpoint = worker.connect(address)) {
        Result connected = worker.await(endpoint.connectRequest());
        if (Set.of(Status.UNREACHABLE, Status.REFUSED, Status.TIMED_OUT)
            .contains(connected.status())) {
          throw new CommandFailure(
              Exit.FAILED,
              "cannot connect: %s; start 'twinwire scenarios --backend %s --listen %d' there first"
                  .formatted(connected.detail(), backend, address.getPort()));
        }
      }
    }
  }
}
