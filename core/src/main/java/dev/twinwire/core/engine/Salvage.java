package dev.twinwire.core.engine;

import dev.twinwire.Status;
import dev.twinwire.core.operation.Door;
import java.util.List;

/**
 * Ends an engine that an error may have left half changed, and which therefore must not take
 * another turn. It runs no callback.
 */
final class Salvage {
  private Salvage() {}

  /**
   * Destroys every queue pair, after which neither device nor peer touches any memory, and then
   * frees what it can. If it throws, that is not so yet, and it may be called again.
   */
  static void sever(Engine engine) {
    if (engine.door.isClosed()) {
      return;
    }
    engine.door.enter(Door.State.SEALED);
    List<Session> open =
        engine.sessions.all.toList().stream().filter(s -> !s.connection.isClosed()).toList();
    tryTo(engine.listeners::closeAll);
    // One that the device refuses must not keep the peers of the others waiting.
    open.forEach(session -> tryTo(session.route::stopDialing));
    if (engine.nics.relay != null) {
      tryTo(engine.nics.relay::close);
    }
    open.forEach(session -> tryTo(session.connection.queuePair()::close));
    open.forEach(session -> session.connection.queuePair().close());
    for (Session session : open) {
      tryTo(() -> session.lifecycle.onDeviceFailed("the worker broke"));
      tryTo(session::tearDown);
    }
    tryTo(() -> engine.matching.unpostAnySource(Status.DEVICE_FAILED, ""));
    tryTo(engine.matching::dropClaimed);
    tryTo(engine.exposures::revokeAll);
    tryTo(engine.calls::close);
    tryTo(() -> Audit.dismantle(engine));
    engine.door.enter(Door.State.CLOSED);
  }

  private static void tryTo(Runnable step) {
    try {
      step.run();
    } catch (RuntimeException | Error expected) {
      // The first error has been reported, and this one follows from it.
    }
  }
}
