package dev.twinwire.scenarios.pipe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.scenarios.exec.Executor;
import dev.twinwire.scenarios.exec.Report;
import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.fuzz.Generator;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.sim.SimNode;
import dev.twinwire.sim.Simulation;
import dev.twinwire.tcp.pipe.Listener;
import dev.twinwire.tcp.pipe.Pipe;
import dev.twinwire.tcp.pipe.Switchboard;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class PipeNetworkTest {
  private static final int SEEDS = 100;
  private static final int BYTES = 3000;

  @Test
  void aStreamArrivesWholeHoweverItsCallsAreCut() throws IOException {
    Set<Integer> writes = new HashSet<>();
    Set<Integer> reads = new HashSet<>();
    for (int seed = 0; seed < SEEDS; seed++) {
      try (Connection connection = new Connection(seed)) {
        connection.run();

        assertThat(connection.received()).isEqualTo(connection.data.array());
        assertThat(connection.ending).isEqualTo("FIN");
        writes.addAll(connection.writes);
        reads.addAll(connection.reads);
      }
    }
    // Nothing, one byte, the preamble's end and the byte before it, and all.
    assertThat(writes).contains(0, 1, 7, 8, BYTES);
    assertThat(reads).contains(0, 1, 7, 8, BYTES);
  }

  @Test
  void aKilledSenderLeavesAnyPrefixAndThenAFinOrAReset() throws IOException {
    Set<String> endings = new HashSet<>();
    Set<Integer> lengths = new HashSet<>();
    for (int seed = 0; seed < SEEDS; seed++) {
      try (Connection connection = new Connection(seed)) {
        connection.sender.write(connection.data);
        connection.network.kill(connection.a);
        connection.run();

        byte[] received = connection.received();
        assertThat(received).isEqualTo(Arrays.copyOf(connection.data.array(), received.length));
        endings.add(connection.ending);
        lengths.add(received.length);
      }
    }
    assertThat(endings).containsExactlyInAnyOrder("FIN", "reset");
    assertThat(lengths).hasSizeGreaterThan(SEEDS / 4);
  }

  @Test
  void aPartitionHoldsBytesUntilItEnds() throws IOException {
    try (Connection connection = new Connection(1)) {
      connection.network.partition(connection.a, connection.b, true);
      connection.run();
      assertThat(connection.received()).isEmpty();

      connection.network.partition(connection.b, connection.a, false);
      connection.run();
      assertThat(connection.received()).isEqualTo(connection.data.array());
    }
  }

  @Test
  void aSocketIsReportedForAsLongAsItIsReadyForWhatItWants() throws IOException {
    try (Connection connection = new Connection(1)) {
      connection.sender.shutdownOutput();
      connection.simulation.runUntilIdle();

      assertThat(isReady(connection.server)).isTrue();
      assertThat(isReady(connection.server)).isTrue();
      connection.receiver.want(0);
      assertThat(isReady(connection.server)).isFalse();
    }
  }

  @Test
  void generatedScriptsPassAndRepeat() {
    for (int seed = 1; seed <= 20; seed++) {
      Script script = Generator.generate(seed, Target.piped());
      Report report = Executor.run(script, Target.simulator());

      assertThat(script.header().device()).isEqualTo(Header.Profile.TCP);
      assertThat(report.failure()).as("seed %d", seed).isNull();
      assertThat(Executor.trace(script, Target.simulator()).digest()).isEqualTo(report.digest());
    }
  }

  private static boolean isReady(Switchboard board) throws IOException {
    List<Object> ready = new ArrayList<>();
    board.select(0, ready::add);
    return !ready.isEmpty();
  }

  /** Two bare sockets, which are used only when their selector reports them. */
  private static final class Connection implements AutoCloseable {
    final Simulation simulation;
    final PipeNetwork network;
    final SimNode a;
    final SimNode b;
    final Switchboard client;
    final Switchboard server;
    final Pipe sender;
    final Pipe receiver;
    final ByteBuffer data = ByteBuffer.allocate(BYTES);
    final ByteBuffer inbox = ByteBuffer.allocate(BYTES + 1);
    final Set<Integer> writes = new HashSet<>();
    final Set<Integer> reads = new HashSet<>();
    String ending = "";

    Connection(long seed) throws IOException {
      new SplittableRandom(seed).nextBytes(data.array());
      simulation = Simulation.builder().seed(seed).manual(true).build();
      network = new PipeNetwork(simulation);
      a = simulation.addNode();
      b = simulation.addNode();
      client = network.bareSockets(a);
      server = network.bareSockets(b);
      Listener listener = server.listen(0, 1);
      sender = client.dial(new InetSocketAddress(server.address(), listener.port()));
      simulation.runUntilIdle();
      assertThat(sender.finishConnect()).isTrue();
      receiver = listener.accept();
      sender.register(this);
      sender.want(Pipe.OUTPUT);
      receiver.register(this);
      receiver.want(Pipe.INPUT);
    }

    void run() throws IOException {
      do {
        if (isReady(client)) {
          write();
        }
        while (isReady(server)) {
          read();
        }
      } while (simulation.step());
    }

    private void write() throws IOException {
      writes.add(sender.write(data));
      if (!data.hasRemaining()) {
        sender.close();
      }
    }

    private void read() {
      try {
        int count = receiver.read(inbox);
        reads.add(count);
        ending = count < 0 ? "FIN" : "";
      } catch (IOException _) {
        ending = "reset";
      }
      if (!ending.isEmpty()) {
        receiver.close();
      }
    }

    byte[] received() {
      return Arrays.copyOf(inbox.array(), inbox.position());
    }

    @Override
    public void close() {
      simulation.close();
    }
  }
}
