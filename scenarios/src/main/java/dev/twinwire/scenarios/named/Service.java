package dev.twinwire.scenarios.named;

import static dev.twinwire.scenarios.named.Units.KIB;
import static dev.twinwire.scenarios.named.Units.LARGE;
import static dev.twinwire.scenarios.named.Units.MIB;
import static dev.twinwire.scenarios.named.Units.SMALL;

import dev.twinwire.Call;
import dev.twinwire.Effect;
import dev.twinwire.Inbox;
import dev.twinwire.Result;
import dev.twinwire.Status;
import dev.twinwire.Worker;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Cluster;
import dev.twinwire.scenarios.harness.Link;
import dev.twinwire.scenarios.harness.Need;
import dev.twinwire.scenarios.harness.Node;
import dev.twinwire.scenarios.harness.Op;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Scenario;
import dev.twinwire.scenarios.harness.Side;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** What a service needs of calls, and what its clients leave behind. */
final class Service {
  private static final int ECHO = 1;
  private static final int HOLD = 2;

  private Service() {}

  static List<Scenario> all() {
    return List.of(
        Scenario.of(
            "lent-calls",
            "lent bodies and replies into the caller's memory are right at any size, and large ones are not copied",
            Service::lent,
            Need.pinnedMib(8)),
        Scenario.of(
            "cancelled-calls",
            "a cancel frees the server's place and tells the handler, whose lent body stays",
            Service::cancelled),
        Scenario.of(
            "call-shares",
            "long polls and large calls that wait hold up neither small calls nor other peers",
            Service::shares),
        Scenario.of(
            "departed-peers",
            "messages outlive their senders without taking the places of new ones",
            Service::departed));
  }

  private static void lent(Cluster cluster) {
    Link link = cluster.link();
    Side client = link.a();
    Worker server = link.b().node().worker();
    server.handleLent(ECHO, call -> call.reply(call.body()));
    MemorySegment out = client.node().payload(1, MIB + 1);
    MemorySegment in = client.node().allocate(MIB + 1);
    for (int length : new int[] {0, 1, SMALL, 8 * KIB, 32 * KIB + 1, MIB + 1}) {
      Payload.guard(in);
      Check.equal(
          length,
          client.call(ECHO, out.asSlice(0, length), in).done().length(),
          "the reply's length");
      Payload.verify(in.asSlice(0, length), 1);
      Payload.verifyUntouched(in, length, in.byteSize());
    }
    link.withoutCopy(() -> client.call(ECHO, out.asSlice(0, LARGE), in).done());

    Payload.guard(in);
    Result cut =
        client
            .call(ECHO, out.asSlice(0, LARGE), in.asSlice(0, SMALL))
            .ends(Status.TRUNCATED, Effect.COMPLETE);
    Check.equal(LARGE, cut.length(), "the full length");
    Payload.verify(in.asSlice(0, SMALL), 1);
    Payload.verifyUntouched(in, SMALL, in.byteSize());

    List<MemorySegment> body = List.of(out.asSlice(0, 7), out.asSlice(7, LARGE));
    List<MemorySegment> reply = List.of(in.asSlice(0, LARGE), in.asSlice(LARGE, 7));
    client
        .node()
        .start("call of lists", done -> client.endpoint().call(ECHO, body, reply, done))
        .done();
    Payload.verify(in.asSlice(0, LARGE + 7), 1);

    server.handleLent(ECHO, call -> call.fail(404, "no such key"));
    Payload.guard(in);
    Result failed = client.call(ECHO, out, in).ends(Status.REMOTE_ERROR);
    Check.equal(404, failed.errorCode(), "the code");
    Check.equal("no such key", failed.detail(), "the text");
    Payload.verifyUntouched(in);
  }

  private static void cancelled(Cluster cluster) {
    int places = 2;
    Link link = cluster.link(settings -> settings.maxOpenCalls(places));
    Node server = link.b().node();
    List<Call> held = new ArrayList<>();
    List<Call> told = new ArrayList<>();
    server.worker().handleLent(ECHO, call -> call.reply(call.body()));
    server
        .worker()
        .handleLent(
            HOLD,
            call -> {
              held.add(call);
              call.onCancel(() -> told.add(call));
            });
    List<Op> calls = new ArrayList<>();
    for (int i = 0; i <= places; i++) {
      calls.add(link.a().call(HOLD, Payload.of(i, SMALL)));
    }
    cluster.until(
        "one call to wait",
        () -> held.size() == places && server.statistics().unexpectedMessages() == 1);
    Check.mentions(
        "waits for its handler's answer", server.worker().describePending(), "what waits");
    Check.mentions("maxOpenCalls", server.worker().describePending(), "what waits");

    calls.reversed().forEach(call -> call.cancel().ends(Status.CANCELLED, Effect.UNKNOWN));
    Payload.verify(link.a().call(ECHO, Payload.of(9, SMALL)).done().body(), 9);
    Check.equal(places, held.size(), "calls that reached the handler");
    Check.equal(held.reversed(), told, "calls whose handler was told");
    for (int i = 0; i < places; i++) {
      Call call = held.get(i);
      Check.that(call.isCancelled(), "the call knows that it was cancelled");
      Payload.verify(call.body(), i);
      server.start("late reply", done -> call.reply(call.body(), done)).done();
    }
    Check.equal("", server.worker().describePending(), "what waits");
  }

  private static void shares(Cluster cluster) {
    Node server = cluster.node("server", settings -> settings.maxCallBytes(LARGE));
    Side greedy = cluster.node("greedy").connect(server).a();
    Side other = cluster.node("other").connect(server).a();
    List<Call> held = new ArrayList<>();
    server.worker().handle(ECHO, call -> call.reply(call.body()));
    server.worker().handle(HOLD, held::add);

    Op poll = other.call(HOLD, Payload.of(1, 8));
    Op parked = greedy.call(HOLD, Payload.of(2, LARGE));
    Op waiting = greedy.call(ECHO, Payload.of(3, LARGE));
    cluster.until("both long polls", () -> held.size() == 2);
    Payload.verify(greedy.call(ECHO, Payload.of(4, 8)).done().body(), 4);
    Payload.verify(other.call(ECHO, Payload.of(5, LARGE)).done().body(), 5);
    waiting.stillPending();
    Check.mentions("wait for room", server.worker().describePending(), "what waits");

    held.forEach(call -> call.reply(call.body()));
    Payload.verify(poll.done().body(), 1);
    Payload.verify(parked.done().body(), 2);
    Payload.verify(waiting.done().body(), 3);
  }

  private static void departed(Cluster cluster) {
    int visitors = 5;
    Node server = cluster.node("server", settings -> settings.maxEndpoints(1));
    Node client = cluster.node("client");
    for (int i = 0; i < visitors; i++) {
      Link link = client.connect(server);
      link.a().send(i, Payload.of(i, SMALL)).done();
      link.a().close().done();
      link.b().awaitClosed();
    }
    Check.equal(0, server.statistics().endpoints(), "endpoints");
    Check.mentions("their sender has gone", server.worker().describePending(), "what waits");
    MemorySegment memory = Payload.blank(SMALL);
    for (int i = 0; i < visitors; i++) {
      Check.equal(i, server.receive(0, Inbox.ANY_TAG, memory).done().tag(), "the next tag");
      Payload.verify(memory, i);
    }
  }
}
