package dev.twinwire.scenarios.store;

import dev.twinwire.memory.ServerStatistics;
import dev.twinwire.scenarios.exec.Check;

/** Holds a server's counters against the model, between steps. */
final class CounterChecker {
  private final Model model;

  CounterChecker(Model model) {
    this.model = model;
  }

  /** Checks what must be true as soon as the last request has been answered. */
  void check(Server server) {
    ServerStatistics found = server.running.statistics();
    require(
        found.capacityBytes() == server.capacity && found.usedBytes() <= server.capacity,
        "usedBytes",
        found.usedBytes(),
        "at most the capacity");
    if (server.spaces.values().stream().anyMatch(space -> space.doubt != null || space.uncertain)) {
      return;
    }
    equal("spaces", found.spaces(), server.spaces.size());
    equal(
        "blocks",
        found.blocks(),
        server.spaces.values().stream().mapToLong(space -> space.contents.blocks().size()).sum());
    if (!server.lostCount) {
      equal("commits", found.commits(), server.commits);
      equal("logBytes", found.logBytes(), server.logBytes);
    }
    if (!server.disturbed) {
      checkUsed(server, found);
      equal("abandonedCommits", found.abandonedCommits(), 0);
      equal("fencings", found.fencings(), server.fencings);
      equal("refusals", found.refusals(), server.refusals);
    }
  }

  /** Checks what must be true once the server has heard of every connection that has ended. */
  void checkAtRest(Server server, boolean certain) {
    check(server);
    ServerStatistics found = server.running.statistics();
    if (!certain && (server.disturbed || model.stage.drainsSlowly())) {
      return;
    }
    long open =
        model.clients.values().stream()
            .map(client -> client.opening)
            .filter(opening ->
                opening != null && opening.stored.server.equals(server) && !opening.fenced)
            .count();
    equal("connections", found.connections(), open);
    if (open == 0) {
      equal("keys", found.keys(), 0);
    }
    require(
        found.abandonedCommits() >= server.abandoned,
        "abandonedCommits",
        found.abandonedCommits(),
        "at least " + server.abandoned);
    if (server.spaces.values().stream()
        .noneMatch(space -> space.doubt != null || space.uncertain)) {
      checkUsed(server, found);
    }
  }

  private void checkUsed(Server server, ServerStatistics found) {
    server
        .refute(found.usedBytes())
        .ifPresent(right -> require(false, "usedBytes", found.usedBytes(), right));
  }

  private void equal(String counter, long found, long expected) {
    require(found == expected, counter, found, expected);
  }

  private void require(boolean holds, String counter, long found, Object expected) {
    if (!holds) {
      model.journal.fail(
          Check.LIMITS,
          "",
          "the server's " + counter + " is {}, and should be {}",
          found,
          expected);
    }
  }
}
