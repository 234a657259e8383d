package dev.twinwire.scenarios.store;

import dev.twinwire.core.settings.Words;
import dev.twinwire.memory.MemoryException;
import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Inapplicable;
import dev.twinwire.scenarios.exec.Journal;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.threaded.Stage;
import dev.twinwire.sim.SimNode;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The cluster of a {@code remote-memory} script, and the check that each failure has a cause. */
final class Model {
  final Stage stage;
  final Journal journal;
  final Map<String, SimNode> hosts = new LinkedHashMap<>();
  final Map<String, Client> clients = new LinkedHashMap<>();

  /** The last id that any client has seen under each name. */
  final Map<String, Stored> known = new HashMap<>();

  @Nullable Server server;

  /** Whether the present step may run beside another client's. */
  boolean racing;

  Model(Stage stage) {
    this.stage = stage;
    journal = stage.journal;
  }

  Server server() {
    if (server == null) {
      throw new Inapplicable("no step has started a server");
    }
    return server;
  }

  SimNode node(String name) {
    return Objects.requireNonNull(hosts.get(name));
  }

  void disturb() {
    if (server != null) {
      server.disturbed = true;
    }
  }

  static String spaceName(Step step) {
    return "space-" + step.amount(Field.SPACE);
  }

  static int spaceNumber(String name) {
    return Integer.parseInt(name.substring("space-".length()));
  }

  /** A long tag has the most bytes that a tag may have, in characters of one to four of them. */
  static String tag(Step step) {
    String number = Long.toString(step.amount(Field.TAG));
    String stem = "é€\uD83D\uDE00" + number;
    return step.has(Field.LONG_TAG) ? stem + "-".repeat(255 - 9 - number.length()) : number;
  }

  void require(
      boolean holds, Check check, Client where, String template, @Nullable Object... values) {
    if (!holds && !where.dead) {
      journal.fail(check, where.name, template, values);
    }
  }

  /** Makes a call that must throw. */
  void misuse(
      Client where, Class<? extends RuntimeException> expected, String what, Runnable call) {
    try {
      call.run();
      require(false, Check.EXCEPTION, where, what + " does not throw");
    } catch (RuntimeException thrown) {
      if (!expected.isInstance(thrown)) {
        throw thrown;
      }
    }
  }

  /** Makes a call that the client alone must refuse for this reason, and throws that on. */
  RuntimeException refusal(Client where, MemoryException.Reason reason, Runnable call) {
    try {
      call.run();
    } catch (MemoryException e) {
      return e.reason() == reason ? new Expected(e) : e;
    }
    require(false, Check.UNJUSTIFIED, where, "a call succeeds that should fail as {}", reason);
    return new Inapplicable("it should have failed");
  }

  /** A failure whose cause the step has checked. */
  static final class Expected extends RuntimeException {
    private static final long serialVersionUID = 1;

    final MemoryException.Reason reason;

    Expected(MemoryException failure) {
      super(null, null, false, false);
      reason = failure.reason();
    }
  }

  /** Checks a failure that any call may meet which needs the server. */
  void checkCause(Client client, Step step, MemoryException failure) {
    Opening opening = client.opening;
    Server present = server();
    boolean restarted = opening != null && !opening.stored.server.equals(present);
    boolean justified =
        switch (failure.reason()) {
          case DISCONNECTED ->
              client.mayBeCutOff()
                  || !present.isUp()
                  || (present.mayLackPins()
                      && String.valueOf(failure.getMessage()).contains("no room"));
          case IN_DOUBT -> opening != null && opening.isInDoubt();
          case FENCED ->
              opening != null && !restarted && (opening.mayBeFenced || opening.stored.contested);
          case SERVER_RESTARTED -> restarted;
          case NO_SUCH_SPACE ->
              opening != null
                  && !restarted
                  && (!opening.stored.exists() || opening.stored.uncertain);
          case FULL -> present.mayLackPins();
          default -> false;
        };
    require(
        justified,
        Check.UNJUSTIFIED,
        client,
        "'"
            + Words.of(step.verb())
            + "' fails as "
            + Words.of(failure.reason())
            + " with no cause: {}",
        failure.getMessage());
    present.disturbed = true;
  }
}
