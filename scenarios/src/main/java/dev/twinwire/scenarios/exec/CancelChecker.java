package dev.twinwire.scenarios.exec;

import dev.twinwire.Endpoint;
import org.jspecify.annotations.Nullable;

/** A handler is told once that its caller gave up or its connection ended, and never otherwise. */
final class CancelChecker implements Checker {
  private final Model model;
  private final Journal journal;

  CancelChecker(Model model) {
    this.model = model;
    this.journal = model.journal;
  }

  void told(Served served) {
    ScriptNode node = served.end.node;
    if (served.told || !node.entered) {
      journal.fail(
          Check.EXACTLY_ONCE,
          node.name(),
          "the cancel of {} was told twice, or outside progress",
          served);
    }
    if (!served.isCancelled()) {
      journal.fail(
          Check.UNJUSTIFIED, node.name(), "{} was told of a cancel that it does not have", served);
    }
    served.told = true;
    checkCause(served);
  }

  void checkCause(Served served) {
    Request call = served.call;
    boolean gaveUp = model.hasExtensions() && (call.cancelled || mayBeOverdue(call));
    if (served.isCancelled() && !gaveUp && !served.end.isIn(Endpoint.State.CLOSED)) {
      journal.fail(
          Check.UNJUSTIFIED, served.end.node.name(), "{} is cancelled for no reason", served);
    }
  }

  /** A real clock can pass a deadline between the script's reading and its replacing it. */
  private boolean mayBeOverdue(Request call) {
    return model.fabric.simulator() == null ? call.hadDeadline : call.isOverdue(model.now());
  }

  @Override
  public void served(Served served) {
    checkCause(served);
  }

  @Override
  public void inspect() {
    model.openCalls().forEach(this::checkCause);
  }

  @Override
  public @Nullable Overdue overdue() {
    for (Served served : model.openCalls()) {
      boolean gaveUp = model.hasExtensions() && !served.call.isPending();
      if (!served.told && (gaveUp || served.end.isIn(Endpoint.State.CLOSED))) {
        return new Overdue(
            Check.HANG, served.end.node, "the handler of {} is never told of its cancel", served);
      }
    }
    return null;
  }
}
