package dev.twinwire.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class QueuePairTableTest {
  @Test
  void behavesLikeAMap() {
    QueuePairTable<Integer> table = new QueuePairTable<>();
    Map<Integer, Integer> model = new HashMap<>();
    SplittableRandom random = new SplittableRandom(1);
    for (int step = 0; step < 5000; step++) {
      int number = random.nextInt(200);
      assertThat(table.get(number)).isEqualTo(model.get(number));
      if (model.remove(number) == null) {
        model.put(number, step);
        table.add(number, step);
      } else {
        table.remove(number);
      }
    }
  }
}
