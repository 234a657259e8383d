package dev.twinwire.scenarios.exec;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Fabric;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.Repeats;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import java.util.List;
import org.junit.jupiter.api.AfterEach;

/** A run of a library that is right, whose checkers a test can mislead about it. */
abstract class MisledRun {
  private Cluster cluster;
  Model model;
  Steps steps;

  @AfterEach
  void closeCluster() {
    cluster.close();
  }

  static Header header(String lines) {
    return ExecutorTest.script(lines).header();
  }

  void start(String headerLines) {
    Header header = header("lenient;" + headerLines);
    Fabric fabric = Target.simulator().open(header, false);
    cluster = new Cluster(fabric);
    model = new Model(header, new Journal(false), fabric, cluster);
    steps = new Steps(model, List.of());
    header.nodes().forEach(steps.connections::start);
  }

  void take(String lines) {
    Repeats.unroll(ExecutorTest.script("lenient;nodes a b c;" + lines).steps())
        .forEach(turn -> steps.take(turn.step()));
  }

  /** Takes steps in which nothing is wrong, and returns the call that they name {@code c}. */
  Request call(String lines) {
    start("");
    take("connect a b;settle;" + lines);
    assertThat(model.journal.hasFailed()).isFalse();
    return named("c");
  }

  Request named(String name) {
    return model.request(Step.of(Verb.AWAIT).with(Field.REQUEST, name).build(), Field.REQUEST);
  }

  /** Runs to the end, and returns what was found wrong. */
  String finish() {
    try {
      new Finale(model, steps).run();
    } catch (Journal.Stop stop) {
      assertThat(model.journal.hasFailed()).isTrue();
    }
    return found();
  }

  /** Returns what has been found wrong so far. */
  String found() {
    Failure failure = model.journal.report(0, List.of()).failure();
    return failure == null ? "nothing" : failure.message();
  }
}
