package dev.twinwire.scenarios.named;

import static dev.twinwire.scenarios.named.Units.LARGE;
import static dev.twinwire.scenarios.named.Units.SMALL;

import dev.twinwire.RemoteRegion;
import dev.twinwire.Settings;
import dev.twinwire.Status;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.ChildJvm;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Op;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Runner;
import dev.twinwire.scenarios.harness.Scenario;
import dev.twinwire.scenarios.harness.Side;
import dev.twinwire.scenarios.harness.Venue;
import dev.twinwire.scenarios.suite.SuiteResult;
import dev.twinwire.scenarios.suite.TextReport;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A low MTU, an outage and a power cut between two soft-RoCE guests, with default settings. {@code
 * .ci/pair} runs this on one of them, against {@code twinwire scenarios --listen} on the other.
 */
public final class CableFaults {
  private static final Duration OUTAGE = Duration.ofSeconds(1);

  /** When the device gives up on work that a silent peer does not answer, by docs/backends.md. */
  private static final Duration RETRIES = Duration.ofMillis(3_800);

  private CableFaults() {}

  /** Takes the listener's address and port, and the file that has its host's power cut. */
  public static void main(String[] args) throws IOException {
    InetSocketAddress far =
        new InetSocketAddress(InetAddress.ofLiteral(args[0]), Integer.parseInt(args[1]));
    Cable cable = new Cable();
    Runner runner =
        new Runner(
            Venue.real(ChildJvm.provider("verbs"), null),
            new Runner.Options(0, Runner.Extent.BRIEF, far));
    SuiteResult result =
        runner.run(
            List.of(
                Scenario.of(
                    "low-mtu",
                    "a cable that drops large packets suggests the MTU",
                    cluster -> lowMtu(cluster, cable)),
                Scenario.of(
                    "outage",
                    "an outage of a second costs nothing",
                    cluster -> outage(cluster, cable)),
                Scenario.of(
                    "power-cut",
                    "a host that loses power fails its requests in the stated time",
                    cluster -> powerCut(cluster, Path.of(args[2])))),
            each -> System.out.println(TextReport.line(each)));
    cable.close();
    System.exit(result.held() ? 0 : 1);
  }

  private static void lowMtu(Cluster cluster, Cable cable) throws IOException {
    Node node = cluster.node("checker");
    cable.dropLargePackets();
    Side side = node.connect(cluster.remote().orElseThrow());
    side.call(Responder.ECHO, Payload.of(1, SMALL)).done();
    String detail =
        side.call(Responder.ECHO, Payload.of(2, 5_000)).ends(Status.PEER_FAILED).detail();
    cable.passLargePackets();
    Check.mentions("MTU", detail, "the cause");
    cluster.note(detail);
  }

  private static void outage(Cluster cluster, Cable cable) throws IOException {
    Node node = cluster.node("checker");
    Side side = node.connect(cluster.remote().orElseThrow());
    List<Status> failures = side.watchFailures();
    RemoteRegion region = LinkChecks.scratch(side);
    MemorySegment written = node.payload(1, LARGE);
    MemorySegment mirrored = node.allocate(LARGE);
    LinkChecks.mirror(side, written, mirrored, 1);

    // This message is on its way when the cable is cut, and cannot come back without our progress.
    side.call(Responder.MIRROR, Responder.numbers(2, LARGE)).done();
    Op back = side.receive(2, Payload.guard(mirrored));
    Op send = side.send(2, node.payload(2, LARGE));
    cluster.step();
    cable.cut();
    long start = cluster.nanoTime();
    Op write = side.write(written, region, 0);
    Op call = side.call(Responder.ECHO, Payload.of(3, SMALL));
    call.then(reply -> Payload.verify(reply.orThrow().body(), 3));
    cluster.runFor(OUTAGE);
    List.of(back, write, call).forEach(Op::stillPending);
    long lost = cable.mend();
    long millis = Duration.ofNanos(cluster.nanoTime() - start).toMillis();

    cluster.note(lost + " packets lost in " + millis + " ms");
    Check.atLeast(1, lost, "packets lost");
    List.of(send, back, write, call).forEach(Op::done);
    Payload.verify(mirrored, 2);
    side.read(Payload.guard(mirrored), region, 0).done();
    Payload.verify(mirrored, 1);
    Check.equal(List.of(), failures, "the failures of the endpoint");
  }

  private static void powerCut(Cluster cluster, Path trigger) throws IOException {
    Node node = cluster.node("checker");
    Side idle = node.connect(cluster.remote().orElseThrow());
    Side busy = node.connect(cluster.remote().orElseThrow());
    List<Status> failures = idle.watchFailures();
    RemoteRegion region = LinkChecks.scratch(busy);
    MemorySegment block = node.payload(1, SMALL);
    // Nothing of these is on the wire, so only a probe can find out.
    List<Op> waiting =
        List.of(
            idle.call(Responder.IGNORE, Responder.numbers()),
            idle.receive(1, node.allocate(SMALL)),
            idle.send(2, node.payload(2, LARGE)));
    List<Long> endedNanos = new ArrayList<>();
    waiting.forEach(op -> op.then(_ -> endedNanos.add(cluster.nanoTime())));
    busy.write(block, region, 0).done();
    cluster.linger();
    waiting.forEach(Op::stillPending);

    Files.createFile(trigger);
    // The last write that succeeds dates the cut.
    long askedNanos = cluster.nanoTime();
    long cutNanos = askedNanos;
    Op write = busy.write(block, region, 0);
    while (write.await().isDone()) {
      cutNanos = cluster.nanoTime();
      Check.atMost(60, Duration.ofNanos(cutNanos - askedNanos).toSeconds(), "seconds to the cut");
      write = busy.write(block, region, 0);
    }
    long busyMillis = Duration.ofNanos(cluster.nanoTime() - cutNanos).toMillis();
    write.ends(Status.PEER_FAILED);
    waiting.forEach(op -> op.ends(Status.PEER_FAILED));
    long idleMillis = Duration.ofNanos(endedNanos.getLast() - cutNanos).toMillis();

    cluster.note("a write failed after " + busyMillis + " ms");
    cluster.note("idle requests after " + idleMillis + " ms");
    // Any sooner, and the peer has said goodbye. The upper bound leaves room for a busy host.
    Check.atLeast(RETRIES.toMillis() / 2, busyMillis, "milliseconds until the write failed");
    Check.atMost(RETRIES.toMillis() * 2, busyMillis, "milliseconds until the write failed");
    Settings settings = Settings.defaults();
    Duration promised = settings.peerTimeout().plus(settings.keepaliveInterval().multipliedBy(2));
    Check.atMost(promised.toMillis(), idleMillis, "milliseconds until the idle requests failed");
    cluster.until("the failure handler", () -> !failures.isEmpty());
    Check.equal(List.of(Status.PEER_FAILED), failures, "the failures of the idle endpoint");
  }

  /**
   * Drops all packets in both directions. It keeps one {@code tc} running: starting one takes an
   * emulated machine long enough to stretch the outage.
   */
  private static final class Cable implements AutoCloseable {
    private static final Pattern DROPPED = Pattern.compile("qdisc netem .*?\\(dropped (\\d+)");

    private final Process tc;

    Cable() throws IOException {
      tc =
          new ProcessBuilder("tc", "-s", "-batch", "-")
              .redirectError(ProcessBuilder.Redirect.INHERIT)
              .start();
      // Adding a qdisc stops the interface for a moment, which soft-RoCE answers by failing any
      // queue pair that sends just then. So all is put in place now, and later only changed.
      run(
          "qdisc replace dev roce0 root handle 1: netem loss 0%", "qdisc add dev roce0 ingress",
          "actions add action pass index 1",
              "filter add dev roce0 ingress matchall action gact index 1");
    }

    /** A token bucket drops what is larger than its burst. */
    void dropLargePackets() throws IOException {
      run("qdisc add dev roce0 parent 1:1 handle 2: tbf rate 100mbit burst 700 limit 1000000");
    }

    void passLargePackets() throws IOException {
      run("qdisc del dev roce0 parent 1:1 handle 2:");
    }

    void cut() throws IOException {
      run("actions replace action drop index 1", "qdisc replace dev roce0 root netem loss 100%");
    }

    /** Returns how many of this host's packets have been lost. */
    long mend() throws IOException {
      return run(
          "actions replace action pass index 1", "qdisc replace dev roce0 root netem loss 0%");
    }

    /** Waits for the commands by asking for the count of drops after them, and returns that. */
    private long run(String... commands) throws IOException {
      tc.outputWriter().append(String.join("\n", commands) + "\nqdisc show dev roce0\n").flush();
      StringBuilder answer = new StringBuilder();
      Matcher dropped = DROPPED.matcher(answer);
      while (!dropped.reset().find()) {
        answer.append(Check.present(tc.inputReader().readLine(), "tc's answer"));
      }
      return Long.parseLong(dropped.group(1));
    }

    @Override
    public void close() throws IOException {
      tc.outputWriter().close();
    }
  }
}
