package dev.twinwire.scenarios.store;

import static dev.twinwire.scenarios.threaded.Stage.LONG_AGO;
import static dev.twinwire.scenarios.threaded.Stage.MILLISECOND;

import dev.twinwire.Twinwire;
import dev.twinwire.scenarios.exec.Inapplicable;
import dev.twinwire.scenarios.threaded.Actor;
import dev.twinwire.scenarios.threaded.Stage;
import dev.twinwire.scenarios.threaded.WatchedBackend;
import dev.twinwire.sim.SimNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One process that runs a client, with one thread and at most one open space. */
final class Client {
  /** How long after an answer a client trusts its connection without asking. */
  private static final long TRUST = 100 * MILLISECOND;

  final String name;
  final SimNode host;
  final WatchedBackend backend;
  final Twinwire context;
  final Actor actor;

  /** The last space that it has had open under each name. */
  final Map<String, Stored> known = new HashMap<>();

  @Nullable Opening opening;
  boolean dead;
  boolean partitioned;

  /** When its connection was last cut, or may have been, unless it has made a new one since. */
  long cutAt = LONG_AGO;

  /** Whether something has struck it during the step that it takes now. */
  boolean struck;

  /** When it last finished a step, and began the present one. */
  long finishedAt = LONG_AGO;

  long startedAt;

  Client(Stage stage, String name, SimNode host) {
    this.name = name;
    this.host = host;
    backend = new WatchedBackend(stage, host.backend(), _ -> List.of());
    context = Twinwire.open(backend, stage.header.settingsOf(name).build());
    actor = new Actor(stage, host.backend().host(), "client");
  }

  Opening opening() {
    if (opening == null) {
      throw new Inapplicable("it has no space open");
    }
    return opening;
  }

  void onCut(long now) {
    cutAt = now;
    struck = true;
  }

  /** Returns whether the present step may get no answer. */
  boolean mayBeCutOff() {
    return partitioned || struck || (cutAt != LONG_AGO && startedAt - finishedAt <= TRUST);
  }
}
