package dev.twinwire.cli;

import dev.twinwire.LeakException;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Link;
import dev.twinwire.scenarios.harness.Op;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Runner;
import dev.twinwire.scenarios.harness.Side;
import dev.twinwire.scenarios.harness.Venue;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Two workers exchange three messages, and say what they do. */
@Command(name = "demo", description = "Exchange a small, a large and a discarded message.")
final class DemoCommand implements Callable<Integer> {
  /** Both ends' buffers fit the usual limit of 8 MiB on pinned memory. */
  private static final int LARGE_BYTES = 1 << 20;

  @Mixin private BackendOptions backend = new BackendOptions();
  @Mixin private Output output = new Output();

  private final List<String> steps = new ArrayList<>();

  @Override
  public Integer call() throws Exception {
    InetAddress address = backend.address();
    Venue venue =
        backend.isSim()
            ? Venue.simulated("strict", 1)
            : Venue.real(BackendOptions.provider(backend.name()), address);
    try (Cluster cluster = Runner.standAlone(venue)) {
      Link link = cluster.node("client").connect(cluster.node("server"));
      say(
          "client connected to server at %s over %s",
          Converters.HostAndPort.format(link.a().endpoint().remoteAddress()), venue.backend());
      small(link.a(), link.b());
      large(link.a(), link.b());
      discarded(link.a(), link.b());
      cluster.audit();
      say("audit  clean: no request, buffer, registration or queue pair is left");
    } catch (AssertionError | LeakException failure) {
      throw new CommandFailure(Exit.FAILED, String.valueOf(failure.getMessage()));
    }
    output.json(
        new TreeMap<>(Map.of("backend", venue.backend(), "steps", steps, "audit", "clean")));
    return Exit.OK;
  }

  private void small(Side client, Side server) {
    byte[] greeting = "hello, twin".getBytes(StandardCharsets.UTF_8);
    byte[] room = new byte[64];
    Op receive = server.receive(1, MemorySegment.ofArray(room));
    client.send(1, MemorySegment.ofArray(greeting)).done();
    say("client sent %d bytes with tag 1", greeting.length);
    int length = (int) receive.done().length();
    Check.that(Arrays.equals(greeting, Arrays.copyOf(room, length)), "the greeting is unchanged");
    say("server received \"%s\"", new String(room, 0, length, StandardCharsets.UTF_8));
  }

  private void large(Side client, Side server) {
    long copiedBefore = copied(client) + copied(server);
    Op send = client.send(2, client.node().payload(2, LARGE_BYTES));
    say("client sent %d bytes with tag 2", LARGE_BYTES);
    MemorySegment room = server.node().allocate(server.awaitMessage(2).length());
    say("server peeked at tag 2, and allocated %d bytes for it", room.byteSize());
    server.receive(2, room).done();
    send.done();
    Payload.verify(room, 2);
    say(
        "server received and verified it; the library copied %d bytes",
        copied(client) + copied(server) - copiedBefore);
  }

  private void discarded(Side client, Side server) {
    Op send = client.send(3, client.node().payload(3, LARGE_BYTES));
    say("client sent %d bytes with tag 3", LARGE_BYTES);
    long length = server.discard(3).done().length();
    say("server discarded all %d of them; the send ended as %s", length, send.done().status());
  }

  private static long copied(Side side) {
    return side.node().statistics().bytesCopied();
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be a dependency at run time.
  private void say(String format, Object... values) {
    steps.add(String.format(Locale.ROOT, format, values));
    output.text(steps.getLast());
  }
}
