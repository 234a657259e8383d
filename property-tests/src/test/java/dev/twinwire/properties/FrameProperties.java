package dev.twinwire.properties;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.twinwire.Buffer;
import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Inbox;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Right;
import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import dev.twinwire.core.inspect.Inspection;
import dev.twinwire.core.onesided.Descriptor;
import dev.twinwire.core.wire.FrameSink;
import dev.twinwire.core.wire.Greeting;
import dev.twinwire.core.wire.MalformedException;
import dev.twinwire.core.wire.PacketReader;
import dev.twinwire.core.wire.PacketWriter;
import dev.twinwire.core.wire.Wire;
import dev.twinwire.sim.Profile;
import dev.twinwire.sim.Simulation;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Proxy;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.statistics.Statistics;

/** Well-formed frames in any order, and frames that are cut, stretched or damaged. */
class FrameProperties {
  private static final long[] LENGTHS = {
    0, 1, 8, 8, 100, 100, 3000, 3000, 1L << 31, 1L << 40, Long.MAX_VALUE, -1
  };

  enum Kind {
    MESSAGE,
    BEGIN,
    BEGIN_EAGER,
    DATA,
    GRANT,
    SERVED,
    ABORT,
    STOP,
    RARE
  }

  enum Damage {
    NONE,
    CUT,
    STRETCH,
    FLIP,
    REORDER,
    NOISE
  }

  @Provide
  Arbitrary<List<Step<Kind>>> frames() {
    return Step.lists(Kind.class).map(steps -> steps.subList(0, steps.size() % 9));
  }

  @Property(seed = "8", tries = 3000)
  void theParserStaysInsideThePacketOrRejectsIt(
      @ForAll("frames") List<Step<Kind>> frames, @ForAll Damage damage, @ForAll long seed) {
    byte[] packet = damage(packet(0, frames, List.of(1L)), damage, new Random(seed));
    List<String> parsed = new ArrayList<>();
    FrameSink sink =
        (FrameSink)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {FrameSink.class},
                (_, method, arguments) -> {
                  if (method.getParameterCount() == 4
                      && arguments[1] instanceof MemorySegment memory) {
                    Objects.checkFromIndexSize(
                        (long) arguments[2], (int) arguments[3], memory.byteSize());
                  }
                  parsed.add(method.getName());
                  return null;
                });
    Throwable thrown =
        catchThrowable(
            () -> PacketReader.read(MemorySegment.ofArray(packet), 0, packet.length, sink));

    if (thrown != null) {
      assertThat(thrown).isInstanceOf(MalformedException.class);
    } else if (damage == Damage.NONE) {
      assertThat(parsed).hasSize(1 + frames.size());
    }
    requireBothOutcomes(thrown == null);
  }

  @Property(seed = "9", tries = 1000)
  void greetingsAndDescriptorsAreParsedOrRejected(@ForAll Damage damage, @ForAll long seed) {
    Greeting greeting = new Greeting(32, 8192, 4096, 8192, -3, seed, 5);
    byte[] greeted = damage(greeting.toBytes(), damage, new Random(seed));
    byte[] intact =
        new Descriptor(Set.of(Right.READ), seed, 0, 5000, 4096, new long[] {8, 9}, new int[] {1, 2})
            .toBytes();
    byte[] described = damage(intact.clone(), damage, new Random(seed));

    assertThat(Greeting.explainRejection(greeted)).isNotBlank();
    assertThat(catchThrowable(() -> Greeting.parse(greeted)))
        .satisfiesAnyOf(
            thrown -> assertThat(thrown).isNull(),
            thrown -> assertThat(thrown).isInstanceOf(MalformedException.class));
    if (Arrays.equals(described, intact)) {
      assertThat(Descriptor.parse(described).toBytes()).isEqualTo(intact);
    } else {
      assertThatIllegalArgumentException().isThrownBy(() -> RemoteRegion.of(described));
    }
  }

  @Property(seed = "10", tries = 1500)
  void aPeerThatSaysAnythingCostsOnlyItsOwnEndpoint(
      @ForAll("frames") List<Step<Kind>> frames, @ForAll Damage damage, @ForAll long seed) {
    try (Simulation simulation =
        Simulation.builder()
            .seed(seed)
            .profile(Profile.strict())
            .manual(true)
            .singleThreaded(true)
            .build()) {
      Victim victim = new Victim(simulation);
      Random random = new Random(seed);
      int damaged = random.nextInt(Math.max(1, frames.size()));
      for (int i = 0; i < frames.size(); i++) {
        byte[] packet = packet(victim.raw.sequence(), frames.subList(i, i + 1), victim.ids);
        victim.raw.send(i == damaged ? damage(packet, damage, random) : packet);
        victim.settle();
      }
      requireBothOutcomes(victim.raw.disconnected);
      victim.finish();
    }
  }

  /** Fails the property if its inputs hardly ever give one of the outcomes. */
  private static void requireBothOutcomes(boolean outcome) {
    Statistics.collect(outcome);
    Statistics.coverage(coverage -> {
      coverage.check(true).percentage(share -> share > 10);
      coverage.check(false).percentage(share -> share > 10);
    });
  }

  private static byte[] packet(int sequence, List<Step<Kind>> frames, List<Long> victimIds) {
    byte[] bytes = new byte[4096];
    PacketWriter writer = new PacketWriter();
    writer.open(MemorySegment.ofArray(bytes), 0, bytes.length);
    writer.header(Wire.REGULAR, 0, 0, 0, sequence);
    for (Step<Kind> frame : frames) {
      long id = frame.a() % 2;
      long theirs = frame.pick(victimIds);
      long length = LENGTHS[frame.b() % LENGTHS.length];
      int payload = frame.b() % 2 == 0 ? 8 : 100;
      int channel = frame.c() % 3;
      switch (frame.kind()) {
        case MESSAGE -> writer.payloadFrame(Wire.MESSAGE, id, payload);
        case BEGIN, BEGIN_EAGER ->
            writer.begin(
                id,
                channel == Wire.REPLY ? theirs : frame.c() / 3 % 3,
                length,
                frame.c() / 9 % 2,
                channel,
                frame.kind() == Kind.BEGIN_EAGER);
        case DATA -> writer.payloadFrame(Wire.DATA, id, payload);
        case GRANT -> writer.grant(theirs, length, frame.b(), frame.b(), frame.c() % 4);
        case SERVED -> writer.idFrame(Wire.SERVED, id);
        case ABORT -> writer.idFrame(Wire.ABORT, id);
        case STOP -> writer.idFrame(Wire.STOP, theirs);
        case RARE -> {
          switch (frame.c() % 4) {
            case 0 -> writer.hello(new byte[3], 0, 3);
            case 1 -> writer.welcome();
            case 2 -> writer.refuse(new byte[] {'n', 'o'});
            default -> writer.close(frame.b() % 8);
          }
        }
      }
    }
    return Arrays.copyOf(bytes, writer.length());
  }

  private static byte[] damage(byte[] bytes, Damage damage, Random random) {
    switch (damage) {
      case NONE -> {}
      case CUT -> {
        return Arrays.copyOf(bytes, random.nextInt(bytes.length));
      }
      case STRETCH -> {
        return Arrays.copyOf(bytes, bytes.length + 1 + random.nextInt(300));
      }
      case FLIP ->
          bytes[random.nextInt(Math.min(bytes.length, 50))] ^= (byte) (1 << random.nextInt(8));
      case REORDER -> bytes[12]++;
      case NOISE -> {
        for (int i = Wire.PACKET_HEADER_BYTES; i < bytes.length; i++) {
          bytes[i] = (byte) random.nextInt(random.nextBoolean() ? 12 : 256);
        }
      }
    }
    return bytes;
  }

  /**
   * A worker with requests of every kind pending on the raw peer, and a healthy connection beside
   * it.
   */
  private static final class Victim {
    final Simulation simulation;
    final Worker worker;
    final RawPeer raw;
    final List<Long> ids = new ArrayList<>();
    final List<Long> ended = new ArrayList<>();
    final List<Endpoint> accepted = new ArrayList<>();
    final Endpoint healthy;
    final Buffer buffer;

    Victim(Simulation simulation) {
      this.simulation = simulation;
      Settings settings =
          Settings.builder()
              .packetBytes(256)
              .eagerBytes(200)
              .maxUnexpectedMessages(4)
              .endpointUnexpectedBytes(300)
              .maxCallBytes(5000)
              .maxEndpoints(4)
              .sharedReceiveBuffers(4)
              .pinLimitBytes(1 << 19)
              .closeTimeout(Duration.ofMillis(50))
              .build();
      worker = Twinwire.open(simulation.addNode().backend(), settings).newWorker();
      worker.handle(0, call -> call.reply(call.body()));
      InetSocketAddress address =
          worker.listen(0, incoming -> accepted.add(incoming.accept())).address();
      raw = new RawPeer(simulation.addNode(), address);
      settle();
      byte[] hello = new byte[Wire.PACKET_HEADER_BYTES + Wire.HELLO_FRAME_BYTES];
      PacketWriter writer = new PacketWriter();
      writer.open(MemorySegment.ofArray(hello), 0, hello.length);
      writer.header(Wire.REGULAR, 0, 0, 0, 0);
      writer.hello(new byte[0], 0, 0);
      raw.send(hello);
      settle();
      healthy = worker.connect(address);
      buffer = worker.allocate(3000);
      Endpoint toRaw = accepted.getFirst();
      Completion note = result -> ended.add(result.request());
      ids.add(toRaw.send(0, buffer.segment(), note));
      ids.add(toRaw.call(0, MemorySegment.ofArray(new byte[8]), note));
      ids.add(toRaw.receive(0, buffer.segment(), note));
      ids.add(toRaw.receive(1, MemorySegment.ofArray(new byte[100]), note));
      ids.add(toRaw.claim(2, Inbox.EXACT, note));
      settle();
    }

    void settle() {
      while (true) {
        if (worker.progress() + raw.poll() == 0) {
          if (simulation.isIdle()) {
            return;
          }
          simulation.step();
        }
      }
    }

    void finish() {
      assertThat(((Inspection) worker).checkInvariants()).isEmpty();
      assertThat(worker.statistics().bufferBytes()).isLessThan(1 << 19);
      byte[] got = new byte[1];
      healthy.send(9, MemorySegment.ofArray(new byte[] {42}), Completion.IGNORE);
      assertThat(
              worker
                  .await(
                      accepted.getLast().receive(9, MemorySegment.ofArray(got), Completion.IGNORE))
                  .isDone())
          .isTrue();
      assertThat(got[0]).isEqualTo((byte) 42);
      buffer.close();
      worker.close();
      assertThat(ended).containsExactlyInAnyOrderElementsOf(ids);
      assertThat(simulation.violations()).isEmpty();
    }
  }
}
