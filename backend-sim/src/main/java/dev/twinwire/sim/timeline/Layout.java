package dev.twinwire.sim.timeline;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Places a trace on a grid. Columns follow the order of events and not their time, since a run
 * spends microseconds on transfers and seconds on time-outs.
 */
final class Layout {
  /** The rows of a node's lane, from the top. */
  enum Row {
    STEPS("steps, faults"),
    REQUESTS("requests"),
    POSTS("posts"),
    DMA("DMA"),
    COMPLETIONS("completions"),
    EVENTS("events"),
    BUFFERS("buffers"),
    REGIONS("regions");

    final String label;

    Row(String label) {
      this.label = label;
    }

    static Row of(Moment.Sort sort) {
      return switch (sort) {
        case START, STEP, FAULT, VIOLATION -> STEPS;
        case REQUEST_BEGINS, REQUEST_ENDS -> REQUESTS;
        case POST -> POSTS;
        case DMA -> DMA;
        case COMPLETION -> COMPLETIONS;
        case EVENT -> EVENTS;
        case BUFFER_BEGINS, BUFFER_ENDS -> BUFFERS;
        case REGION_BEGINS, REGION_ENDS -> REGIONS;
      };
    }
  }

  /** An event, a run of like events, or a lifetime. */
  static final class Mark {
    final Moment first;
    final int from;
    @Nullable Moment last;
    int to;
    int count = 1;

    /** Which line of its row it is on, so that lifetimes do not overlap. */
    int level;

    Mark(Moment first, int column) {
      this.first = first;
      this.from = column;
      this.to = column;
    }

    boolean isLifetime() {
      return switch (first.sort()) {
        case REQUEST_BEGINS, BUFFER_BEGINS, REGION_BEGINS -> true;
        default -> false;
      };
    }
  }

  record Place(String node, Row row) {}

  private record Life(Place place, long key) {}

  /** More would make the page too slow to open. */
  static final int MOST_COLUMNS = 20_000;

  final Map<Place, List<Mark>> marks = new HashMap<>();

  /** The time of each column. */
  final List<Long> nanos = new ArrayList<>();

  /** How many moments are left out for lack of room. The set-up always is, if it succeeded. */
  final int omitted;

  int violationColumn = -1;

  private final Map<Life, Mark> alive = new LinkedHashMap<>();
  private @Nullable Mark previous;

  Layout(List<Moment> trace) {
    int start = trace.stream().map(Moment::sort).toList().indexOf(Moment.Sort.START) + 1;
    int first = Math.max(start, trace.size() - MOST_COLUMNS);
    omitted = first - start;
    carryOver(trace.subList(0, first));
    trace.subList(first, trace.size()).forEach(this::add);
    alive.values().forEach(mark -> mark.to = nanos.size());
    marks.values().forEach(Layout::stack);
  }

  /** Keeps, of what is left out, the lifetimes that reach into the picture. */
  private void carryOver(List<Moment> earlier) {
    for (Moment moment : earlier) {
      Life life = new Life(new Place(moment.node(), Row.of(moment.sort())), moment.key());
      Mark mark = new Mark(moment, 0);
      if (mark.isLifetime()) {
        alive.put(life, mark);
      } else {
        alive.remove(life);
      }
    }
    alive.forEach(
        (life, mark) -> marks.computeIfAbsent(life.place(), _ -> new ArrayList<>()).add(mark));
  }

  private void add(Moment moment) {
    Place place = new Place(moment.node(), Row.of(moment.sort()));
    if (previous != null && repeats(previous.first, moment)) {
      previous.count++;
      return;
    }
    Mark mark = new Mark(moment, nanos.size());
    nanos.add(moment.nanos());
    previous = mark;
    switch (moment.sort()) {
      case VIOLATION -> violationColumn = mark.from;
      case REQUEST_ENDS, BUFFER_ENDS, REGION_ENDS -> {
        Mark life = alive.remove(new Life(place, moment.key()));
        if (life != null) {
          life.last = moment;
          life.to = mark.from;
        }
      }
      default -> marks.computeIfAbsent(place, _ -> new ArrayList<>()).add(mark);
    }
    if (mark.isLifetime()) {
      alive.put(new Life(place, moment.key()), mark);
    }
  }

  private static boolean repeats(Moment earlier, Moment moment) {
    return moment.sort() == Moment.Sort.POST
        && earlier.sort() == Moment.Sort.POST
        && earlier.nanos() == moment.nanos()
        && earlier.node().equals(moment.node());
  }

  private static void stack(List<Mark> row) {
    List<Integer> ends = new ArrayList<>();
    for (Mark mark : row) {
      while (mark.level < ends.size() && ends.get(mark.level) >= mark.from) {
        mark.level++;
      }
      if (mark.level == ends.size()) {
        ends.add(mark.to);
      }
      ends.set(mark.level, mark.to);
    }
  }
}
