package dev.twinwire.properties.run;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Shrinkable;
import net.jqwik.api.ShrinkingDistance;

/**
 * Shrinks a list by dropping runs of steps, and then each step alone, while the run has time for
 * it. jqwik's own lists also try every pair of elements, which takes many minutes for nested ones.
 */
record ShrinkableSteps<T>(List<Step<T>> steps) implements Shrinkable<List<T>> {
  /** A step's value and distance are kept, since jqwik generates it again for each question. */
  record Step<T>(Shrinkable<T> source, T value, ShrinkingDistance distance) {
    Step(Shrinkable<T> source) {
      this(source, source.value(), source.distance());
    }
  }

  @Override
  public List<T> value() {
    return steps.stream().map(Step::value).toList();
  }

  @Override
  public ShrinkingDistance distance() {
    return ShrinkingDistance.of(steps.size())
        .append(
            steps.stream()
                .map(Step::distance)
                .reduce(ShrinkingDistance.of(0), ShrinkingDistance::plus));
  }

  @Override
  public Stream<Shrinkable<List<T>>> shrink() {
    Stream<Shrinkable<List<T>>> shorter =
        IntStream.iterate(steps.size(), run -> run > 0, run -> run / 2)
            .boxed()
            .flatMap(run ->
                IntStream.iterate(0, at -> at < steps.size(), at -> at + run)
                    .mapToObj(at -> replace(at, run, List.of())));
    Stream<Shrinkable<List<T>>> simpler =
        IntStream.range(0, steps.size())
            .boxed()
            .flatMap(at ->
                steps
                    .get(at)
                    .source()
                    .shrink()
                    .map(step -> replace(at, 1, List.of(new Step<>(step)))));
    return Stream.concat(shorter, simpler).takeWhile(_ -> Run.current().mayShrink());
  }

  private Shrinkable<List<T>> replace(int at, int count, List<Step<T>> with) {
    List<Step<T>> changed = new ArrayList<>(steps.subList(0, at));
    changed.addAll(with);
    changed.addAll(steps.subList(Math.min(at + count, steps.size()), steps.size()));
    return new ShrinkableSteps<>(changed);
  }
}
