package dev.twinwire.memory.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RangesTest {
  @Test
  void holdsExactlyTheMarkedBytesInAsFewRangesAsPossible() {
    Random random = new Random(1);
    for (int run = 0; run < 200; run++) {
      Ranges ranges = new Ranges();
      BitSet model = new BitSet();
      for (int i = random.nextInt(20); i > 0; i--) {
        int offset = random.nextInt(100);
        int length = random.nextInt(15);
        ranges.add(offset, length);
        model.set(offset, offset + length);
      }
      List<Ranges.Range> expected = new ArrayList<>();
      for (int at = model.nextSetBit(0); at >= 0; at = model.nextSetBit(model.nextClearBit(at))) {
        expected.add(new Ranges.Range(at, model.nextClearBit(at) - at));
      }
      assertThat(ranges.toList()).isEqualTo(expected);
    }
  }
}
