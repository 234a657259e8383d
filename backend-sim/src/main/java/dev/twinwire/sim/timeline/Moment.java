package dev.twinwire.sim.timeline;

import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import dev.twinwire.sim.TraceEvent;
import java.util.List;
import java.util.Locale;

/**
 * One entry of a run's trace.
 *
 * @param nanos the time since the run began
 * @param node the lane that it belongs in; empty for the whole cluster
 * @param sort what it is
 * @param key pairs the end of a lifetime with its beginning; otherwise 0
 * @param text what happened
 */
public record Moment(long nanos, String node, Sort sort, long key, String text) {
  /** The sorts of entry. */
  public enum Sort {
    /** The cluster is set up, and the first step comes next. */
    START,
    STEP,
    FAULT,
    POST,
    DMA,
    COMPLETION,
    EVENT,
    REQUEST_BEGINS,
    REQUEST_ENDS,
    BUFFER_BEGINS,
    BUFFER_ENDS,
    REGION_BEGINS,
    REGION_ENDS,
    VIOLATION
  }

  /** Returns the simulation's own trace: what its devices and hosts did. */
  public static List<Moment> of(Simulation simulation) {
    List<SimNode> nodes = simulation.nodes();
    return simulation.trace().stream()
        .map(event ->
            of(event, event.node() == TraceEvent.NO_NODE ? "" : nodes.get(event.node()).name()))
        .toList();
  }

  private static Moment of(TraceEvent event, String node) {
    Sort sort =
        switch (event.kind()) {
          case POST -> Sort.POST;
          case DMA_READ, DMA_WRITE -> Sort.DMA;
          case COMPLETION -> Sort.COMPLETION;
          case REGISTER -> Sort.REGION_BEGINS;
          case DEREGISTER -> Sort.REGION_ENDS;
          default -> Sort.EVENT;
        };
    String what = (word(event.kind()) + " " + event.text()).strip();
    String text =
        switch (event.kind()) {
          case POST, ACK, COMPLETION ->
              "%s, %d bytes, queue pair %d, work 0x%x"
                  .formatted(what, event.bytes(), event.subject(), event.id());
          case DMA_READ, DMA_WRITE, REGISTER, DEREGISTER ->
              "%s %d bytes at 0x%x, key %d"
                  .formatted(what, event.bytes(), event.id(), event.subject());
          case MAP, UNMAP -> "%s, %d bytes at 0x%x".formatted(what, event.bytes(), event.subject());
          case QUEUE_PAIR, CONNECTION -> what + ", queue pair " + event.subject();
          default -> what;
        };
    return new Moment(event.nanos(), node, sort, event.subject(), text);
  }

  static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  @Override
  public String toString() {
    return "%d ns %s %s: %s".formatted(nanos, node, word(sort), text);
  }
}
