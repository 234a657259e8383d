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
  final CancelChecker cancels;
  final EndingChecker endings;
  final CauseChecker causes;
  final FairnessChecker fairness;
  final StatisticsChecker statistics;
  final RestChecker rest;
  final AuditChecker audit;

  /** In the order in which they judge, the most specific first. */
  final List<Checker> all;

  Checkers(Model model) {
    memory = new MemoryChecker(model);
    blocks = new Blocks(model, memory);
    oneSided = new OneSidedChecker(model, blocks);
    matching = new MatchChecker(model, oneSided::arrived);
    calls = new CallChecker(model);
    cancels = new CancelChecker(model);
    endings = new EndingChecker(model);
    causes = new CauseChecker(model);
    fairness = new FairnessChecker(model);
    statistics = new StatisticsChecker(model, blocks);
    audit = new AuditChecker(model);
    all =
        List.of(
            memory,
            matching,
            calls,
            cancels,
            oneSided,
            endings,
            new DeliveryChecker(model),
            causes,
            new PathChecker(model),
            new LimitChecker(model),
            fairness,
            statistics);
    rest = new RestChecker(model, all, fairness);
  }

  void served(Served served) {
    all.forEach(checker -> checker.served(served));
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
