package dev.twinwire.properties;

import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.RandomDistribution;

/**
 * An action that means something in every state: its numbers pick targets modulo what is live.
 * Lists of these shrink far better than actions that depend on the state.
 */
record Step<K extends Enum<K>>(K kind, int a, int b, int c) {
  static <K extends Enum<K>> Arbitrary<List<Step<K>>> lists(Class<K> kinds) {
    Arbitrary<Integer> number =
        Arbitraries.integers().between(0, 999).withDistribution(RandomDistribution.uniform());
    return Combinators.combine(Arbitraries.of(kinds), number, number, number)
        .as(Step<K>::new)
        .list()
        .ofMaxSize(200)
        .withSizeDistribution(RandomDistribution.uniform())
        .withoutEdgeCases();
  }

  <T> T pick(List<T> live) {
    return live.get(a % live.size());
  }
}
