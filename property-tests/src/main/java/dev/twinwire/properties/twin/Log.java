package dev.twinwire.properties.twin;

import dev.twinwire.properties.twin.Keys.Range;
import dev.twinwire.scenarios.conformance.Completions;
import dev.twinwire.scenarios.conformance.End;
import dev.twinwire.scenarios.conformance.Side;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The work that one machine has outstanding, and what its devices have reported during a step, in
 * words that hold no number of the device's own choosing.
 */
final class Log {
  /** A request of one side, with its scatter list and, if it has one, its target at the other. */
  record Posted(WorkRequest request, int side, List<Range> local, Optional<Range> target) {
    Opcode opcode() {
      return request.opcode();
    }

    boolean isAtomic() {
      return opcode() == Opcode.COMPARE_AND_SWAP || opcode() == Opcode.FETCH_AND_ADD;
    }

    boolean fetches() {
      return opcode() == Opcode.READ || isAtomic();
    }

    boolean needsReceive() {
      return opcode() == Opcode.SEND || request.hasImmediate();
    }
  }

  /**
   * A completion or an event. Those of one source have an order, and sources have none.
   *
   * @param optional whether the rules leave it to the device to report it
   */
  record Entry(String source, String text, boolean optional) {
    @Override
    public String toString() {
      return source + ": " + text;
    }
  }

  record Failed(Posted posted, WorkStatus status) {}

  /** One end of a link. */
  static final class Queues {
    /** What its send queue holds, oldest first. */
    final List<Posted> outstanding = new ArrayList<>();

    private final int side;
    private final String name;
    private final End end;
    private final List<Long> ownReceives = new ArrayList<>();
    private boolean failed;
    private boolean hungUp;

    private Queues(int side, int link, End end) {
      this.side = side;
      this.end = end;
      name = "side " + side + ", link " + link;
    }

    int side() {
      return side;
    }

    QueuePair queuePair() {
      return end.queuePair();
    }

    boolean hasFailed() {
      return failed;
    }

    void disconnect() {
      hungUp = true;
      queuePair().disconnect();
    }

    void markFailed() {
      failed = true;
    }
  }

  /** The requests that have failed during this step. */
  final List<Failed> failures = new ArrayList<>();

  private final List<Side> sides;
  private final List<Queues> ends = new ArrayList<>();
  private final Map<Long, Posted> receives = new HashMap<>();
  private final List<Entry> entries = new ArrayList<>();

  Log(List<Side> sides) {
    this.sides = sides;
  }

  Queues watch(int side, int link, End end) {
    ends.add(new Queues(side, link, end));
    return ends.getLast();
  }

  /** Forgets an end that has been destroyed, whose work may vanish. */
  void forget(Queues end) {
    ends.remove(end);
    end.ownReceives.forEach(receives::remove);
    end.outstanding.clear();
  }

  /** Notes a receive, of one end or with null of its side's shared queue. */
  void receivePosted(@Nullable Queues end, Posted receive) {
    receives.put(receive.request().id(), receive);
    if (end != null) {
      end.ownReceives.add(receive.request().id());
    }
  }

  long receivesOutstanding(int side) {
    return receives.values().stream().filter(receive -> receive.side() == side).count();
  }

  /** Returns what each send queue holds, oldest first. */
  Stream<List<Posted>> sendQueues() {
    return ends.stream().map(end -> end.outstanding);
  }

  /** Returns the work in one side's send queues. */
  Stream<Posted> outstanding(int side) {
    return ends.stream().filter(end -> end.side == side).flatMap(end -> end.outstanding.stream());
  }

  void nextStep() {
    entries.clear();
    failures.clear();
  }

  /** Returns all that has been reported during this step, sorted by source. */
  List<Entry> read() {
    for (Queues end : ends) {
      while (end.end.sends().available() > 0) {
        sent(end, end.end.sends().next());
      }
      while (end.end.receives().available() > 0) {
        received(end, end.end.receives().next());
      }
    }
    for (int side = 0; side < sides.size(); side++) {
      for (Event event : sides.get(side).events()) {
        happened(side, event);
      }
      sides.get(side).events().clear();
    }
    entries.sort(Comparator.comparing(Entry::source));
    return entries;
  }

  private void sent(Queues end, Completions.Done done) {
    Optional<Posted> posted =
        end.outstanding.stream().filter(each -> each.request().id() == done.id()).findFirst();
    // A completion also ends the unsignaled work before it.
    posted.ifPresent(it -> end.outstanding.subList(0, end.outstanding.indexOf(it) + 1).clear());
    completed(end, "sends", done, posted, "");
  }

  private void received(Queues end, Completions.Done done) {
    String immediate =
        done.immediate().isPresent() ? ", immediate " + done.immediate().getAsInt() : "";
    Optional<Posted> posted = Optional.ofNullable(receives.remove(done.id()));
    completed(end, "receives", done, posted, ", " + done.length() + " bytes" + immediate);
  }

  private void completed(
      Queues end, String queue, Completions.Done done, Optional<Posted> posted, String ifSuccess) {
    boolean success = done.status() == WorkStatus.SUCCESS;
    entries.add(
        new Entry(
            end.name + ", " + queue,
            posted.map(it -> it.opcode().name()).orElse("unknown work")
                + " "
                + done.id()
                + " "
                + done.status()
                + (success ? ifSuccess : "")
                + (done.queuePair() == end.queuePair().number() ? "" : ", of another queue pair"),
            false));
    if (!success) {
      end.markFailed();
      posted.ifPresent(it -> failures.add(new Failed(it, done.status())));
    }
  }

  private void happened(int side, Event event) {
    int number =
        switch (event) {
          case Event.Disconnected it -> it.queuePair();
          case Event.QueuePairFailed it -> it.queuePair();
          case Event.LastReceiveReached it -> it.queuePair();
          default -> -1;
        };
    Optional<Queues> end =
        ends.stream()
            .filter(each -> each.side == side && each.queuePair().number() == number)
            .findFirst();
    boolean optional =
        event instanceof Event.QueuePairFailed
            || (event instanceof Event.Disconnected && end.filter(it -> it.hungUp).isPresent());
    // Events have no order, so each kind is a source.
    String source =
        end.map(it -> it.name).orElse("side " + side) + ", " + event.getClass().getSimpleName();
    entries.add(new Entry(source, "reported", optional));
  }
}
