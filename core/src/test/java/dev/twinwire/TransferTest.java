package dev.twinwire;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.sim.Profile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransferTest {
  @ParameterizedTest
  @ValueSource(strings = {"rxe", "strict", "tiny"})
  void everySizeArrivesWholeBetweenEveryKindOfMemory(String profile) {
    Settings settings =
        Settings.builder().packetBytes(1024).eagerBytes(4096).packetWindow(2).build();
    try (Pair pair = new Pair(Profile.named(profile), settings);
        Arena arena = Arena.ofConfined()) {
      for (int size : new int[] {0, 1, 996, 997, 4096, 4097, 60_000}) {
        try (Buffer source = pair.left.allocate(size);
            Buffer target = pair.right.allocate(size)) {
          for (MemorySegment from :
              List.of(
                  source.segment(), arena.allocate(size), MemorySegment.ofArray(new byte[size]))) {
            for (MemorySegment to :
                List.of(
                    target.segment(),
                    arena.allocate(size),
                    MemorySegment.ofArray(new byte[size]))) {
              transfer(pair, from, to);
            }
          }
        }
      }
    }
  }

  private static void transfer(Pair pair, MemorySegment from, MemorySegment to) {
    byte[] bytes = new byte[(int) from.byteSize()];
    new Random(pair.simulation.events()).nextBytes(bytes);
    from.copyFrom(MemorySegment.ofArray(bytes));
    Pair.Slot sent = new Pair.Slot();
    Pair.Slot received = new Pair.Slot();
    pair.toRight.send(7, from, sent);
    pair.right.receive(7, to, received);

    assertThat(pair.await(sent).status()).isEqualTo(Status.DONE);
    assertThat(pair.await(received).status()).isEqualTo(Status.DONE);
    assertThat(received.result.length()).isEqualTo(bytes.length);
    assertThat(to.toArray(ValueLayout.JAVA_BYTE)).isEqualTo(bytes);
  }
}
