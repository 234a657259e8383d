package dev.twinwire.scenarios.exec;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One of each checker, for one run. */
final class Checkers {
  final MemoryChecker memory;
  final Blocks blocks;
  final OneSidedChecker oneSided;
  final MatchChecker matching;
  final CallChecker calls;
  final EndingChecker endings;
  final CauseChecker causes;
  final AuditChecker audit;

  /** In the order in which they judge, the most specific first. */
  final List<Checker> all;

  Checkers(Cluster cluster) {
    memory = new MemoryChecker(cluster);
    blocks = new Blocks(cluster, memory);
    oneSided = new OneSidedChecker(cluster, blocks);
    matching = new MatchChecker(cluster, oneSided::arrived);
    calls = new CallChecker(cluster);
    endings = new EndingChecker(cluster);
    causes = new CauseChecker(cluster);
    audit = new AuditChecker(cluster);
    all =
        List.of(
            memory,
            matching,
            calls,
            oneSided,
            endings,
            new DeliveryChecker(cluster),
            causes,
            new LimitChecker(cluster));
  }

  void inspect() {
    all.forEach(Checker::inspect);
  }

  Checker.@Nullable Overdue overdue() {
    for (Checker checker : all) {
      Checker.Overdue overdue = checker.overdue();
      if (overdue != null) {
        return overdue;
      }
    }
    return null;
  }
}
