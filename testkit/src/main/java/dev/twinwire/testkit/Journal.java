package dev.twinwire.testkit;

import dev.twinwire.sim.RunObserver;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import dev.twinwire.sim.TraceEvent;
import dev.twinwire.sim.timeline.Moment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A run as its author thinks of it: requests, notes, faults and connections, but no packets. It is
 * written by the simulation's observers and actions, and read when the run is over.
 */
final class Journal implements RunObserver {
  private static final int MOST_MOMENTS = 20_000;
  private static final Pattern ADDRESS = Pattern.compile("[\\w.-]*/(\\d+\\.\\d+\\.\\d+\\.\\d+)");

  private final Simulation simulation;
  private final Deque<Moment> moments = new ArrayDeque<>();
  private final Map<Long, String> pending = new HashMap<>();
  private @Nullable SimNode lastNode;
  private String lastVerb = "";
  private String lastSubject = "";

  Journal(Simulation simulation) {
    this.simulation = simulation;
  }

  @Override
  public void onEvent(TraceEvent event) {
    Moment.Sort sort =
        switch (event.kind()) {
          case NOTE -> Moment.Sort.STEP;
          case FAULT -> Moment.Sort.FAULT;
          case CONNECTION, VIOLATION -> Moment.Sort.EVENT;
          default -> null;
        };
    if (sort != null) {
      boolean anyNode = event.node() != TraceEvent.NO_NODE;
      add(anyNode ? simulation.nodes().get(event.node()).name() : "", sort, 0, event.text());
    }
  }

  @Override
  public void onRequest(SimNode node, long id, String subject) {
    pending.put(id, subject);
    remember(node, "began", subject);
    add(node.name(), Moment.Sort.REQUEST_BEGINS, id, subject);
  }

  @Override
  public void onOutcome(SimNode node, long id, @Nullable Throwable failure) {
    remember(node, "ended", String.valueOf(pending.remove(id)));
    String outcome = failure == null ? "done" : "failed: " + failure.getMessage();
    add(node.name(), Moment.Sort.REQUEST_ENDS, id, outcome);
  }

  private void remember(SimNode node, String verb, String subject) {
    lastNode = node;
    lastVerb = verb;
    lastSubject = subject;
  }

  /** Returns a clause that says which request began or ended last; empty if none has. */
  String lastStep() {
    return lastNode == null
        ? ""
        : " (after " + lastNode + " " + lastVerb + " its " + readable(lastSubject) + ")";
  }

  /** Adds a step of the whole cluster. */
  void mark(String text) {
    add("", Moment.Sort.STEP, 0, text);
  }

  private void add(String node, Moment.Sort sort, long key, String text) {
    if (moments.size() == MOST_MOMENTS) {
      moments.removeFirst();
    }
    moments.add(new Moment(simulation.elapsed().toNanos(), node, sort, key, text));
  }

  /** Returns the latest moments, and the failure after them. */
  List<Moment> momentsUntil(String failure) {
    List<Moment> all = new ArrayList<>();
    for (Moment moment : moments) {
      String text = moment.sort() == Moment.Sort.STEP ? moment.text() : readable(moment.text());
      all.add(new Moment(moment.nanos(), moment.node(), moment.sort(), moment.key(), text));
    }
    all.add(new Moment(simulation.elapsed().toNanos(), "", Moment.Sort.VIOLATION, 0, failure));
    return all;
  }

  /** Puts the nodes' names in place of their addresses. */
  private String readable(String text) {
    return ADDRESS
        .matcher(text.replace("on the connection to", "to").replace("/<unresolved>", ""))
        .replaceAll(found ->
            Matcher.quoteReplacement(
                simulation.nodes().stream()
                    .filter(node -> node.address().getHostAddress().equals(found.group(1)))
                    .map(SimNode::name)
                    .findFirst()
                    .orElse(found.group())));
  }

  static String time(long nanos) {
    if (nanos < 1_000_000) {
      return String.format(Locale.ROOT, "%.1f us", nanos / 1e3);
    }
    return nanos < 1_000_000_000
        ? String.format(Locale.ROOT, "%.3f ms", nanos / 1e6)
        : String.format(Locale.ROOT, "%.3f s", nanos / 1e9);
  }
}
