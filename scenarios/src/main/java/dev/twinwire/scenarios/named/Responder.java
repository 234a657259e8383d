package dev.twinwire.scenarios.named;

import static dev.twinwire.scenarios.named.Units.KIB;
import static dev.twinwire.scenarios.named.Units.MIB;

import dev.twinwire.Buffer;
import dev.twinwire.Call;
import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Exposure;
import dev.twinwire.Inbox;
import dev.twinwire.Incoming;
import dev.twinwire.Right;
import dev.twinwire.Worker;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Peer;
import dev.twinwire.scenarios.harness.Program;
import dev.twinwire.scenarios.harness.Scenario;
import dev.twinwire.scenarios.harness.Side;
import dev.twinwire.spi.Capability;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The far end of scenarios whose peer is another process or host. It does what calls ask of it, and
 * leaves all checking to the caller.
 */
public final class Responder implements Program {
  /** Replies with the call's body. */
  static final int ECHO = 1;

  /** Takes a tag and a length, receives such a message, and sends it back with that tag. */
  static final int MIRROR = 2;

  /** Replies with the descriptor of {@link #SCRATCH_BYTES} that everyone may use. */
  static final int SCRATCH = 3;

  /** Never replies. */
  static final int IGNORE = 4;

  /** Takes the number of checks that failed, and ends the service. */
  static final int GOODBYE = 5;

  static final int SCRATCH_BYTES = MIB;
  static final int LONGEST_MIRROR_BYTES = MIB + KIB;
  private static final int MAX_MIRRORS = 16;

  private int mirrors;
  private @Nullable Endpoint leaving;
  private long reportedFailures;

  /** Creates a responder that does not listen yet. */
  public Responder() {}

  /** Takes the port, and returns {@code ADDRESS PORT}. */
  @Override
  public String start(Node node, List<String> arguments) {
    InetSocketAddress address = listen(node, Integer.parseInt(arguments.getFirst()));
    return address.getAddress().getHostAddress() + " " + address.getPort();
  }

  static InetSocketAddress addressOf(Peer peer) {
    String[] words = peer.announcement().split(" ", 2);
    return new InetSocketAddress(InetAddress.ofLiteral(words[0]), Integer.parseInt(words[1]));
  }

  /**
   * Returns a scenario that answers the link checks of another host, until that says goodbye.
   *
   * @param listening is told the address as soon as connections are taken
   */
  public static Scenario serving(int port, Consumer<InetSocketAddress> listening) {
    return Scenario.of(
        "link-responder",
        "answers another host's link checks",
        cluster -> {
          Responder responder = new Responder();
          Node node = cluster.node("responder");
          listening.accept(responder.listen(node, port));
          node.serveUntil(responder::isDismissed);
          Check.equal(0, responder.reportedFailures, "checks that failed at the other end");
        });
  }

  /** Returns a scenario that tells the other host how its link did, and lets it go. */
  public static Scenario goodbye(LongSupplier failures) {
    return Scenario.of(
        "link-goodbye",
        "tells the other host the result",
        cluster -> {
          Side side = cluster.node("checker").connect(cluster.remote().orElseThrow());
          side.call(GOODBYE, numbers(failures.getAsLong())).done();
          side.close().done();
        });
  }

  InetSocketAddress listen(Node node, int port) {
    Worker worker = node.worker();
    Set<Right> rights = EnumSet.allOf(Right.class);
    if (!node.faults().limits().has(Capability.ATOMICS)) {
      rights.remove(Right.ATOMIC);
    }
    Exposure scratch = worker.expose(node.allocate(SCRATCH_BYTES).fill((byte) 0), rights);
    worker.handle(ECHO, call -> call.reply(call.body()));
    worker.handle(MIRROR, call -> mirror(worker, call));
    worker.handle(SCRATCH, call -> call.reply(MemorySegment.ofArray(scratch.descriptor())));
    worker.handle(IGNORE, _ -> {});
    worker.handle(GOODBYE, this::sayGoodbye);
    return worker.listen(port, incoming -> admit(node, incoming)).address();
  }

  /** A client with a token is some other program, and would wait for ever for its answer. */
  private static void admit(Node node, Incoming incoming) {
    if (incoming.token().length == 0) {
      node.adopt(incoming.accept());
    } else {
      incoming.reject("this port serves 'twinwire scenarios --connect' only");
    }
  }

  private void mirror(Worker worker, Call call) {
    long tag = number(call, 0);
    long length = number(call, 1);
    if (length < 0 || length > LONGEST_MIRROR_BYTES || mirrors == MAX_MIRRORS) {
      call.fail(
          "at most %d messages of %d bytes at once".formatted(MAX_MIRRORS, LONGEST_MIRROR_BYTES));
      return;
    }
    Buffer buffer = worker.allocate(length + 1);
    mirrors++;
    Runnable finish =
        () -> {
          buffer.close();
          mirrors--;
        };
    Endpoint peer = call.endpoint();
    Completion sendBack =
        received -> {
          if (!received.isDone()
              || peer.send(tag, buffer.segment(), 0, received.length(), _ -> finish.run())
                  == Worker.BUSY) {
            finish.run();
          }
        };
    if (peer.receive(tag, Inbox.EXACT, buffer.segment(), 0, length, sendBack) == Worker.BUSY) {
      finish.run();
      call.fail("the responder is busy");
    } else {
      call.reply(numbers());
    }
  }

  private void sayGoodbye(Call call) {
    reportedFailures = number(call, 0);
    leaving = call.endpoint();
    call.reply(numbers());
  }

  private boolean isDismissed() {
    return leaving != null && leaving.state() == Endpoint.State.CLOSED;
  }

  /** Returns a call's body, in an order of bytes that does not depend on the host. */
  static MemorySegment numbers(long... values) {
    ByteBuffer bytes = ByteBuffer.allocate(values.length * Long.BYTES);
    bytes.asLongBuffer().put(values);
    return MemorySegment.ofBuffer(bytes);
  }

  private static long number(Call call, int index) {
    return call.body()
        .getAtIndex(ValueLayout.JAVA_LONG_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN), index);
  }
}
