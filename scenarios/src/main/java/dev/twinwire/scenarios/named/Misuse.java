package dev.twinwire.scenarios.named;

import static dev.twinwire.scenarios.named.Units.LARGE;
import static dev.twinwire.scenarios.named.Units.SMALL;

import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Inbox;
import dev.twinwire.Right;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Link;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Op;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Scenario;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Callers and callbacks that do what they should not, or what is allowed but awkward. */
final class Misuse {
  private Misuse() {}

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "throwing-callbacks",
            "what a callback throws is logged, and harms nothing",
            Misuse::throwing),
        Scenario.of(
            "reentrant-callbacks",
            "a callback may send, cancel and close, even its worker, but may not make progress",
            Misuse::reentrant),
        Scenario.of(
            "misuse-throws",
            "a wrong thread, range or segment throws at the call, and changes nothing",
            Misuse::misuse));
  }

  private static void throwing(Cluster cluster) {
    Link link = cluster.link();
    Completion broken =
        _ -> {
          throw new IllegalStateException("a broken completion");
        };
    link.b()
        .endpoint()
        .onFailure((_, _, _) -> {
          throw new IllegalStateException("a broken failure handler");
        });
    for (int length : new int[] {SMALL, LARGE}) {
      MemorySegment into = Payload.blank(length);
      link.b().endpoint().receive(1, Payload.blank(length), broken);
      Op next = link.b().receive(1, into);
      link.a().endpoint().send(1, Payload.of(1, length), broken);
      link.a().send(1, Payload.of(2, length)).done();
      next.done();
      Payload.verify(into, 2);
    }
    link.verifyUsable();
    link.a().abort().done();
    link.b().awaitClosed();
    cluster.until("five exceptions to be logged", () -> cluster.warnings().size() >= 5);
    Check.mentions("a broken completion", cluster.warnings().getFirst(), "the log");
    Check.mentions("a broken failure handler", cluster.warnings().getLast(), "the log");
    link.a().node().connect(link.b().node()).verifyUsable();
  }

  private static void reentrant(Cluster cluster) {
    Link link = cluster.link(settings -> settings.closeTimeout(cluster.beat().multipliedBy(4)));
    Node b = link.b().node();
    List<Op> started = new ArrayList<>();
    Op idle = link.b().discard(9);
    MemorySegment into = Payload.blank(LARGE);
    link.b()
        .receive(1, into)
        .then(result -> {
          Check.throwing(
              IllegalStateException.class, "progress in a callback", b.worker()::progress);
          Check.throwing(
              IllegalStateException.class,
              "await in a callback",
              () -> b.worker().await(idle.id()));
          Check.that(!b.worker().cancel(result.request()), "a request cannot cancel itself");
          idle.cancel();
          started.add(link.b().send(2, into));
          started.add(link.b().close());
          Check.equal(LARGE, result.length(), "the length, after other calls");
        });
    MemorySegment back = Payload.blank(LARGE);
    Op answer = link.a().receive(2, back);
    link.a().send(1, Payload.of(1, LARGE)).done();
    answer.done();
    Payload.verify(back, 1);
    started.forEach(Op::done);
    idle.ends(Status.CANCELLED);

    Link last = link.a().node().connect(b);
    Op bystander = last.b().discard(9);
    last.b()
        .discard(1)
        .then(_ -> {
          last.b().endpoint().abort(Completion.IGNORE);
          b.worker().close();
          b.mark(Node.State.CLOSED);
        });
    last.a().send(1, Payload.of(1, SMALL));
    bystander.ends(Status.CLOSED);
    last.a().awaitClosed();
  }

  private static void misuse(Cluster cluster) {
    Link link = cluster.link();
    Node a = link.a().node();
    Worker worker = a.worker();
    Endpoint endpoint = link.a().endpoint();
    MemorySegment memory = a.payload(1, SMALL);
    MemorySegment dead;
    try (Arena arena = Arena.ofConfined()) {
      dead = arena.allocate(SMALL);
    }
    Completion never =
        _ -> cluster.guarded(() -> Check.that(false, "a failed call has no callback"));

    Class<IllegalArgumentException> illegal = IllegalArgumentException.class;
    Class<IndexOutOfBoundsException> outside = IndexOutOfBoundsException.class;
    Check.throwing(
        outside, "a range past the end", () -> endpoint.send(1, memory, 1, SMALL, never));
    Check.throwing(outside, "a negative length", () -> worker.receive(1, 0, memory, 0, -1, never));
    Check.throwing(
        illegal, "a read-only target", () -> worker.receive(1, memory.asReadOnly(), never));
    Check.throwing(
        IllegalStateException.class, "closed memory", () -> endpoint.send(1, dead, never));
    Check.throwing(
        IllegalStateException.class,
        "one closed part",
        () -> endpoint.send(1, List.of(memory, dead), never));
    Check.throwing(illegal, "a negative size", () -> worker.allocate(-1));
    Check.throwing(
        illegal, "exposing the heap", () -> worker.expose(Payload.blank(8), Set.of(Right.READ)));
    Check.throwing(
        illegal,
        "exposing read-only memory",
        () -> worker.expose(memory.asReadOnly(), Set.of(Right.WRITE)));
    Runnable foreign =
        () -> {
          Check.throwing(
              WrongThreadException.class, "a send", () -> endpoint.send(1, memory, never));
          Check.throwing(WrongThreadException.class, "progress", worker::progress);
          Check.throwing(WrongThreadException.class, "a close", worker::close);
        };
    CompletableFuture.runAsync(foreign, Thread.ofPlatform().daemon()::start).join();

    Check.equal(0, a.statistics().liveRequests(), "live requests");
    link.verifyUsable();
    Check.that(link.b().endpoint().peek(0, Inbox.ANY_TAG) == null, "nothing was sent");
  }
}
