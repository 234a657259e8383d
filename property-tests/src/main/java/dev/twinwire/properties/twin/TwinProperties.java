package dev.twinwire.properties.twin;

import static dev.twinwire.properties.run.Samples.between;
import static dev.twinwire.properties.run.Samples.oneIn;
import static dev.twinwire.properties.run.Samples.picks;
import static net.jqwik.api.Arbitraries.frequency;
import static net.jqwik.api.Arbitraries.frequencyOf;
import static net.jqwik.api.Arbitraries.just;
import static net.jqwik.api.Combinators.combine;

import dev.twinwire.properties.run.OnAnyBackend;
import dev.twinwire.properties.run.Run;
import dev.twinwire.properties.run.Samples;
import dev.twinwire.properties.twin.Step.Flag;
import dev.twinwire.properties.twin.Step.Flaw;
import dev.twinwire.properties.twin.Step.Piece;
import dev.twinwire.properties.twin.Step.Place;
import dev.twinwire.properties.twin.Step.Setup;
import dev.twinwire.properties.twin.Step.Work;
import dev.twinwire.spi.Access;
import dev.twinwire.spi.Opcode;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;
import net.jqwik.api.lifecycle.AddLifecycleHook;

/** {@code twin}: the programs that {@link Comparison} runs. Most of their work is sound. */
@AddLifecycleHook(OnAnyBackend.class)
public final class TwinProperties {
  @Property(tries = 100)
  void theDeviceDoesWhatItsTwinDoes(
      @ForAll("setups") Setup setup, @ForAll("steps") List<Step> steps, Run run) {
    Comparison.run(run, setup, steps);
  }

  @Provide
  Arbitrary<Setup> setups() {
    return combine(between(0, 1).set().ofMaxSize(2).map(TreeSet::new), oneIn(2), picks())
        .as(Setup::new);
  }

  @Provide
  Arbitrary<List<Step>> steps() {
    Arbitrary<Integer> side = between(0, 1);
    Arbitrary<Integer> link = frequency(Tuple.of(4, 0), Tuple.of(1, 1));
    Arbitrary<Memories.Kind> memory =
        frequencyOf(
            Tuple.of(1, just(Memories.Kind.PAGES)),
            Tuple.of(2, Arbitraries.of(Memories.Kind.class)));
    Arbitrary<List<Access>> rights = between(0, 31).map(bits -> chosen(Access.values(), bits));
    Access[] remote = {Access.REMOTE_READ, Access.REMOTE_WRITE, Access.REMOTE_ATOMIC};
    Arbitrary<List<Access>> remoteRights = between(0, 7).map(bits -> chosen(remote, bits));
    Arbitrary<List<Work>> batch =
        frequencyOf(
            Tuple.of(2, work().list().ofSize(1)),
            Tuple.of(1, work().list().ofMinSize(1).ofMaxSize(4)));
    return Samples.steps(
        30,
        Arbitraries.<Step>frequencyOf(
            Tuple.of(16, combine(side, link, batch, oneIn(5)).as(Step.Post::new)),
            Tuple.of(3, combine(side, link, pieces()).as(Step.Receive::new)),
            Tuple.of(6, combine(side, memory, offsets(), sizes(), rights).as(Step.Register::new)),
            Tuple.of(2, combine(side, picks()).as(Step.Deregister::new)),
            Tuple.of(3, combine(side, link, piece(), remoteRights, oneIn(3)).as(Step.Open::new)),
            Tuple.of(1, combine(side, picks()).as(Step.Revoke::new)),
            Tuple.of(
                1, combine(side, link, Arbitraries.of(Step.Ending.class)).as(Step.Stop::new))));
  }

  private static Arbitrary<Work> work() {
    Arbitrary<Opcode> opcode =
        frequency(
            Tuple.of(10, Opcode.SEND),
            Tuple.of(10, Opcode.WRITE),
            Tuple.of(8, Opcode.READ),
            Tuple.of(3, Opcode.FETCH_AND_ADD),
            Tuple.of(3, Opcode.COMPARE_AND_SWAP),
            Tuple.of(3, Opcode.BIND),
            Tuple.of(2, Opcode.PROBE),
            Tuple.of(1, Opcode.RECEIVE));
    Arbitrary<Flag> flag =
        frequency(
            Tuple.of(4, Flag.UNSIGNALED),
            Tuple.of(2, Flag.FENCED),
            Tuple.of(5, Flag.IMMEDIATE),
            Tuple.of(3, Flag.INLINE),
            Tuple.of(5, Flag.UNEXPECTED),
            Tuple.of(1, Flag.MALFORMED));
    Arbitrary<List<Flag>> flags = Samples.steps(3, flag);
    return combine(opcode, pieces(), place(8), flags).as(Work::new);
  }

  private static Arbitrary<List<Piece>> pieces() {
    return frequencyOf(
        Tuple.of(2, piece().list().ofSize(1)), Tuple.of(1, Samples.steps(3, piece())));
  }

  private static Arbitrary<Piece> piece() {
    return combine(place(16), sizes()).as(Piece::new);
  }

  private static Arbitrary<Place> place(int flawedOneIn) {
    Arbitrary<Integer> pick = frequencyOf(Tuple.of(1, just(0)), Tuple.of(1, picks()));
    Arbitrary<Flaw> flaw =
        frequencyOf(
            Tuple.of(flawedOneIn - 1, just(Flaw.NONE)), Tuple.of(1, Arbitraries.of(Flaw.class)));
    return combine(pick, offsets(), flaw).as(Place::new);
  }

  private static Arbitrary<Integer> offsets() {
    return frequencyOf(Tuple.of(1, between(0, 16)), Tuple.of(1, between(0, Memories.BYTES - 1)));
  }

  /** Nothing, a few bytes, and around one and two packets. */
  private static Arbitrary<Integer> sizes() {
    return frequencyOf(
        Tuple.of(5, between(0, 80)),
        Tuple.of(2, Arbitraries.of(0, 8, 4095, 4096, 4097, 8192)),
        Tuple.of(2, between(0, 9000)));
  }

  private static <T> List<T> chosen(T[] all, int bits) {
    return IntStream.range(0, all.length)
        .filter(i -> (bits >> i & 1) == 1)
        .mapToObj(i -> all[i])
        .toList();
  }
}
