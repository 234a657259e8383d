package dev.twinwire.testkit;

import dev.twinwire.sim.RunObserver;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import dev.twinwire.sim.TraceEvent;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Waiter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The faults of one run, from the first to the calm. They come at the run's own events: either
 * where the {@link Weather} says, or where a script does. A script of the faults that struck gives
 * the same run again, because nothing else depends on which of the two chose them.
 *
 * <p>Once the test has begun, its state changes only in the simulation's observers and actions.
 */
final class Storm implements RunObserver, Waiter {
  /** A fault that was injected, and the words for it. */
  record Struck(Strike strike, String description) {}

  private enum Phase {
    /** The test method has not begun. */
    SET_UP,
    /** The test has only connected so far, which is part of its set-up. */
    CONNECTING,
    RAGING,
    /** No more faults come, and the last ones run out. */
    CLEARING,
    /** Dead connections are noticed, and new ones are made. */
    SETTLING,
    CALM
  }

  /** After the last time-out: a handshake that was lost, and the longest pause of a redial. */
  private static final Duration RECONNECT_TIME = Duration.ofSeconds(6);

  private static final Duration LULL = Duration.ofNanos(300_000);

  private static final Pattern TRAFFIC = Pattern.compile("call|send|reply|write|read|atomic");

  private final Simulation simulation;
  private final Host host;
  private final List<Node> nodes;
  private final Journal journal;
  private final Weather weather;
  private final @Nullable List<Strike> script;
  private final Spans spans;
  private final Outages outages;
  private final List<Struck> struck = new CopyOnWriteArrayList<>();
  private final Queue<Thread> sleepers = new ConcurrentLinkedQueue<>();
  private final Map<Strike.Anchor, Long> ordinals = new HashMap<>();
  private final Set<String> callsSeen = new HashSet<>();

  /** The event at which each of the script's anchors came. */
  private final Map<Strike.Anchor, Long> anchoredAt =
      new HashMap<>(Map.of(Strike.Anchor.START, 0L));

  private volatile Phase phase = Phase.SET_UP;
  private Strike.Anchor anchor = Strike.Anchor.START;
  private long lag;
  private long events;
  private boolean awaitsLull;
  private boolean timed;

  /** Without a script, the seed chooses. */
  Storm(Cluster cluster, Journal journal, List<Node> nodes, @Nullable List<Strike> script) {
    simulation = cluster.simulation();
    host = cluster.director.host;
    this.journal = journal;
    this.nodes = nodes;
    this.script = script == null ? null : new ArrayList<>(script);
    weather = new Weather(cluster.seed(), cluster.options.faults());
    spans = new Spans(simulation);
    outages = new Outages(simulation, nodes, spans, this::settleIfClear);
  }

  List<Struck> struck() {
    return List.copyOf(struck);
  }

  void onTestBegins() {
    if (phase == Phase.SET_UP) {
      phase = Phase.CONNECTING;
    }
  }

  /** Ends every fault at once, and waits until the nodes are up. */
  void onTestEnds() throws InterruptedException {
    soon(() -> {
      spans.endAll();
      abate();
    });
    await(Phase.SETTLING);
  }

  boolean isCalm() {
    if (phase == Phase.CONNECTING) {
      soon(this::limitTime);
    }
    return phase == Phase.CALM;
  }

  void awaitCalm() throws InterruptedException {
    soon(this::limitTime);
    await(Phase.CALM);
  }

  private void await(Phase least) throws InterruptedException {
    sleepers.add(Thread.currentThread());
    try {
      while (phase.compareTo(least) < 0) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        host.park(Host.UNLIMITED, this);
      }
    } finally {
      sleepers.remove(Thread.currentThread());
    }
  }

  @Override
  public String describe() {
    return "the faults to end, and every node's boot to return";
  }

  @Override
  public boolean hasDeadline() {
    return false;
  }

  @Override
  public void onRequest(SimNode node, long id, String subject) {
    if (TRAFFIC.matcher(subject).lookingAt()) {
      rage();
    }
    int peer = subject.indexOf(" on the connection");
    boolean isCall = subject.startsWith("call") && peer > 0;
    onAnchor(node, false, isCall && callsSeen.add(node.index() + subject.substring(0, peer)));
  }

  @Override
  public void onOutcome(SimNode node, long id, @Nullable Throwable failure) {
    if (failure == null) {
      spans.onSuccess();
    }
    onAnchor(node, true, false);
  }

  private void onAnchor(SimNode node, boolean outcome, boolean turn) {
    long ordinal = ordinals.merge(new Strike.Anchor(node.index(), outcome, 0), 1L, Long::sum);
    anchor = new Strike.Anchor(node.index(), outcome, ordinal);
    if (script != null && script.stream().anyMatch(strike -> strike.anchor().equals(anchor))) {
      anchoredAt.put(anchor, events + 1);
    }
    lag = -1;
    onMoment(node, 1, turn);
  }

  /** There are many of these to one call, so each weighs less than its request or its outcome. */
  @Override
  public void onEvent(TraceEvent event) {
    double weight =
        switch (event.kind()) {
          case NOTE -> 1;
          case COMPLETION, CONNECTION -> 0.25;
          case POST -> event.text().equals("RECEIVE") ? 0 : 0.25;
          case DMA_WRITE -> 0.1;
          case THREAD -> 0.05;
          default -> 0;
        };
    if (weight > 0 && event.node() != TraceEvent.NO_NODE && phase.compareTo(Phase.RAGING) <= 0) {
      // A bare worker announces no requests, so its first packet has to do.
      if (event.kind() == TraceEvent.Kind.POST
          && !Thread.currentThread().getName().equals("twinwire-progress")) {
        rage();
      }
      onMoment(simulation.nodes().get(event.node()), weight, false);
    }
  }

  private void rage() {
    if (phase == Phase.CONNECTING && !isBootingFirst()) {
      phase = Phase.RAGING;
      limitTime();
    }
  }

  private boolean isBootingFirst() {
    return nodes.stream().anyMatch(Node::isBootingFirst);
  }

  private void onMoment(SimNode scene, double weight, boolean turn) {
    events++;
    lag++;
    if (phase != Phase.RAGING || isBootingFirst()) {
      return;
    }
    if (script != null) {
      List<Strike> due = script.stream().filter(this::isDue).toList();
      script.removeAll(due);
      due.stream().filter(outages::allows).forEach(this::inject);
    } else {
      Weather.Moment now = new Weather.Moment(scene, weight, turn, anchor, lag);
      Strike chosen = weather.strikeAt(now, nodes, outages::allows);
      if (chosen != null) {
        inject(chosen);
      }
    }
    if (weather.isSpentBy(weight)) {
      phase = Phase.CLEARING;
      soon(this::settleIfClear);
    }
  }

  private boolean isDue(Strike strike) {
    Long at = anchoredAt.get(strike.anchor());
    return at != null && events - at >= strike.lag();
  }

  private void inject(Strike strike) {
    String when = Journal.time(simulation.elapsed().toNanos());
    struck.add(
        new Struck(strike, "at " + when + ", " + outages.describe(strike) + journal.lastStep()));
    soon(() -> outages.begin(strike));
    if (!awaitsLull) {
      awaitLull();
    }
  }

  /** The first silence after a fault is a moment too: all that could be done has been. */
  private void awaitLull() {
    awaitsLull = true;
    long before = events;
    simulation.after(
        LULL,
        () -> {
          awaitsLull = false;
          if (events == before) {
            onMoment(simulation.nodes().get(anchor.node()), 0, true);
          } else if (phase == Phase.RAGING) {
            awaitLull();
          }
        });
  }

  private void limitTime() {
    if (!timed) {
      timed = true;
      simulation.after(weather.length, this::abate);
    }
  }

  private void abate() {
    if (phase.compareTo(Phase.CLEARING) < 0) {
      phase = Phase.CLEARING;
      soon(this::settleIfClear);
    }
  }

  private void settleIfClear() {
    if (phase != Phase.CLEARING || !outages.isEmpty()) {
      return;
    }
    enter(Phase.SETTLING);
    Duration noticing =
        nodes.stream()
            .map(node -> node.settings().peerTimeout())
            .max(Comparator.naturalOrder())
            .orElse(Duration.ZERO);
    spans.start(
        struck.isEmpty() ? Duration.ZERO : noticing.plus(RECONNECT_TIME), () -> enter(Phase.CALM));
  }

  private void enter(Phase next) {
    phase = next;
    journal.mark(next == Phase.CALM ? "calm" : "the faults have ended");
    sleepers.forEach(host::unpark);
  }

  private void soon(Runnable action) {
    simulation.after(Duration.ZERO, action);
  }
}
