package dev.twinwire.core.front;

import dev.twinwire.Settings;

/** Behaviour that holds on every backend. */
abstract class Contract {
  private final Pair.Runner runner;

  Contract(Pair.Runner runner) {
    this.runner = runner;
  }

  final void run(Pair.Program program) throws Exception {
    runner.run(Settings.defaults(), program);
  }

  final void run(Settings.Builder settings, Pair.Program program) throws Exception {
    runner.run(settings.build(), program);
  }
}
