package dev.twinwire.sim;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Folds every event into the digest, keeps the latest if asked to, and lists violations. */
final class Tracer {
  private static final int MAX_VIOLATIONS = 1_000;

  private record Entry(
      long index,
      long nanos,
      int node,
      TraceEvent.Kind kind,
      long subject,
      long id,
      long bytes,
      String text)
      implements TraceEvent {
    @Override
    public String toString() {
      return String.format(
          Locale.ROOT,
          "#%d %d.%09d s node %d %s %s subject=%d id=0x%x bytes=%d",
          index,
          nanos / 1_000_000_000,
          nanos % 1_000_000_000,
          node,
          kind,
          text,
          subject,
          id,
          bytes);
    }
  }

  private record Misuse(Violation.Kind kind, int node, long nanos, long traceIndex, String message)
      implements Violation {}

  private final World world;
  private final int limit;
  private final ArrayDeque<TraceEvent> kept = new ArrayDeque<>();
  private final List<Violation> violations = new ArrayList<>();
  private long count;
  private long hash;

  Tracer(World world, int limit) {
    this.world = world;
    this.limit = limit;
  }

  /** On hot paths the text is a constant, whose hash the JVM has cached. */
  void add(int node, TraceEvent.Kind kind, long subject, long id, long bytes, String text) {
    fold(world.now());
    fold(((long) kind.name().hashCode() << 32) + text.hashCode());
    fold((subject << 16) + node);
    fold(id);
    fold(bytes);
    long index = count++;
    if (limit == 0 && world.observers.isEmpty()) {
      return;
    }
    TraceEvent event = new Entry(index, world.now(), node, kind, subject, id, bytes, text);
    if (limit > 0) {
      if (kept.size() == limit) {
        kept.removeFirst();
      }
      kept.add(event);
    }
    world.observers.tell(observer -> observer.onEvent(event));
  }

  void violation(int node, Violation.Kind kind, long subject, String message) {
    if (violations.size() < MAX_VIOLATIONS) {
      violations.add(new Misuse(kind, node, world.now(), count, message));
    }
    add(node, TraceEvent.Kind.VIOLATION, subject, 0, 0, message);
  }

  private void fold(long value) {
    hash = (Long.rotateLeft(hash, 23) ^ value) * 0x9E3779B97F4A7C15L;
  }

  long digest() {
    return Dice.mix(hash + count);
  }

  List<TraceEvent> events() {
    return List.copyOf(kept);
  }

  List<Violation> violations() {
    return List.copyOf(violations);
  }
}
