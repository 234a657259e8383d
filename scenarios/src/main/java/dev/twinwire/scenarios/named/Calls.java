package dev.twinwire.scenarios.named;

import static dev.twinwire.scenarios.named.Units.KIB;
import static dev.twinwire.scenarios.named.Units.LARGE;
import static dev.twinwire.scenarios.named.Units.MIB;
import static dev.twinwire.scenarios.named.Units.SMALL;

import dev.twinwire.Call;
import dev.twinwire.Effect;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Link;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Op;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Scenario;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Request and reply. */
final class Calls {
  private static final int ECHO = 1;
  private static final int HOLD = -2;

  private Calls() {}

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "calls",
            "handlers by id take and return bodies of any size, and answer in any order",
            Calls::bodies),
        Scenario.of(
            "call-errors",
            "a handler's failure, a missing handler and an oversized body reach the caller",
            Calls::errors),
        Scenario.of(
            "open-calls",
            "calls beyond the limit wait their turn, and answers to a caller that has gone are dropped",
            Calls::openCalls));
  }

  private static void bodies(Cluster cluster) {
    Link link = cluster.link();
    Node server = link.b().node();
    List<Call> held = new ArrayList<>();
    server.worker().handle(ECHO, call -> call.reply(call.body()));
    server.worker().handle(HOLD, held::add);
    int[] lengths = {0, 1, SMALL, 8 * KIB, 32 * KIB + 1, MIB + 1};
    for (int length : lengths) {
      MemorySegment reply = link.a().call(ECHO, Payload.of(length, length)).done().body();
      Check.equal(length, reply.byteSize(), "the length of the echo");
      Payload.verify(reply, length);
    }

    List<Op> calls = new ArrayList<>();
    for (int length : lengths) {
      calls.add(link.a().call(HOLD, Payload.of(length, length)));
    }
    cluster.until("all calls to arrive", () -> held.size() == lengths.length);
    for (Call call : held.reversed()) {
      int length = (int) call.body().byteSize();
      Check.equal(link.b().endpoint(), call.endpoint(), "the caller");
      Payload.verify(call.body(), length);
      server
          .start("reply", done -> call.reply(Payload.of(length + 1, MIB + 1 - length), done))
          .done();
    }
    for (int i = 0; i < lengths.length; i++) {
      Check.equal(MIB + 1 - lengths[i], calls.get(i).done().length(), "the length of the reply");
      Payload.verify(calls.get(i).done().body(), lengths[i] + 1);
    }
    Check.throwing(
        IllegalStateException.class, "a second answer", () -> held.getFirst().fail("again"));
  }

  private static void errors(Cluster cluster) {
    Link link = cluster.link(settings -> settings.maxCallBytes(LARGE));
    Worker server = link.b().node().worker();
    MemorySegment body = Payload.of(1, SMALL);
    String text = "disque plein: 磁盘已满";
    server.handle(1, call -> call.fail(text));
    server.handle(
        2,
        _ -> {
          throw new IllegalStateException("no such block");
        });
    server.handle(3, call -> call.fail("x".repeat(10_000)));
    server.handle(4, call -> call.reply(Payload.of(4, LARGE + 1)));

    Check.equal(text, link.a().call(1, body).ends(Status.REMOTE_ERROR).detail(), "the error");
    Check.mentions(
        "no such block", link.a().call(2, body).ends(Status.REMOTE_ERROR).detail(), "the error");
    Check.equal(
        4_096, link.a().call(3, body).ends(Status.REMOTE_ERROR).detail().length(), "its length");
    link.a().call(4, body).ends(Status.OVER_LIMIT);
    link.a().call(1, Payload.of(1, LARGE + 1)).ends(Status.REFUSED, Effect.NONE);
    server.handle(1, null);
    link.a().call(1, body).ends(Status.REFUSED, Effect.NONE);
    link.a().call(99, Payload.of(1, LARGE)).ends(Status.REFUSED, Effect.NONE);
    link.verifyUsable();
  }

  private static void openCalls(Cluster cluster) {
    int limit = 4;
    Link link = cluster.link(settings -> settings.maxOpenCalls(limit));
    Node server = link.b().node();
    Deque<Call> held = new ArrayDeque<>();
    server.worker().handle(HOLD, held::add);
    List<Op> calls = new ArrayList<>();
    for (int i = 0; i < 4 * limit; i++) {
      calls.add(link.a().call(HOLD, Payload.of(i, SMALL)));
    }
    for (int answered = 0; answered < 3 * limit; answered += limit) {
      cluster.until("the next calls", () -> held.size() >= limit);
      cluster.linger();
      Check.equal(limit, held.size(), "calls that are being served");
      for (int i = 0; i < limit; i++) {
        Call call = held.remove();
        call.reply(call.body());
        Payload.verify(calls.get(answered + i).done().body(), answered + i);
      }
    }
    cluster.until("the last calls", () -> held.size() == limit);
    link.a().abort().done();
    calls.subList(3 * limit, 4 * limit).forEach(call -> call.ends(Status.CLOSED, Effect.UNKNOWN));
    link.b().awaitClosed();
    for (Call call : held) {
      server
          .start("reply to nobody", done -> call.reply(call.body(), done))
          .ends(Status.PEER_FAILED, Effect.NONE);
    }
  }
}
