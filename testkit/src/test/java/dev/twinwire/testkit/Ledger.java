package dev.twinwire.testkit;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;

/**
 * A replicated log that shares nothing with the tutorial's register: futures and timers, its own
 * reconnect loop, two clients, a disk on both servers, and no check before the end.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The check at the end sees what went missing.
final class Ledger {
  private static final int APPEND = 1;
  private static final int READ = 2;

  private enum Bug {
    NONE,
    ACKNOWLEDGES_EARLY,
    /** Marks an entry as seen one round trip after it has appended it. */
    MARKS_LATE
  }

  @ClusterTest(faults = Fault.ALL, seeds = 20)
  void correct(Cluster cluster) throws InterruptedException {
    check(cluster, Bug.NONE);
  }

  @ClusterTest(faults = Fault.ALL)
  void acknowledgesEarly(Cluster cluster) throws InterruptedException {
    check(cluster, Bug.ACKNOWLEDGES_EARLY);
  }

  @ClusterTest(faults = Fault.ALL)
  void marksLate(Cluster cluster) throws InterruptedException {
    check(cluster, Bug.MARKS_LATE);
  }

  private static void check(Cluster cluster, Bug bug) throws InterruptedException {
    Node leader = cluster.addNode("leader");
    Node follower = cluster.addNode("follower");
    follower.boot(twinwire -> follow(twinwire, follower.disk()));
    leader.boot(twinwire -> lead(twinwire, leader.disk(), new Peer(twinwire, follower), bug));

    List<String> entries = new ArrayList<>();
    List<CompletableFuture<String>> writers = new ArrayList<>();
    for (String name : List.of("a", "b")) {
      Peer toLeader = new Peer(cluster.addNode(name).twinwire(), leader);
      CompletableFuture<String> chain = CompletableFuture.completedFuture("");
      for (int i = 0; i < 3; i++) {
        String entry = name + i;
        entries.add(entry);
        chain = chain.thenCompose(_ -> toLeader.ask(APPEND, entry));
      }
      writers.add(chain);
    }
    CompletableFuture.allOf(writers.toArray(CompletableFuture<?>[]::new)).join();
    cluster.awaitCalm();
    Twinwire reader = cluster.addNode("reader").twinwire();
    for (Node server : List.of(leader, follower)) {
      assertThat(new Peer(reader, server).ask(READ, "").join().strip().split(" "))
          .containsExactlyInAnyOrderElementsOf(entries);
    }
  }

  private static void follow(Twinwire twinwire, Map<String, byte[]> disk) {
    SharedWorker worker = twinwire.newSharedWorker();
    worker.handle(READ, call -> call.reply(bytes(log(disk))));
    worker.handle(
        APPEND,
        call -> {
          if (!log(disk).contains(text(call.body()))) {
            append(disk, text(call.body()));
          }
          call.reply(bytes(""));
        });
    worker.listen(1);
  }

  private static void lead(Twinwire twinwire, Map<String, byte[]> disk, Peer follower, Bug bug) {
    SharedWorker worker = twinwire.newSharedWorker();
    worker.handle(READ, call -> call.reply(bytes(log(disk))));
    worker.handle(
        APPEND,
        call -> {
          String entry = text(call.body());
          if (bug == Bug.MARKS_LATE ? !disk.containsKey(entry) : !log(disk).contains(entry)) {
            append(disk, entry);
          }
          var copied = follower.ask(APPEND, entry).thenRun(() -> disk.put(entry, new byte[0]));
          (bug == Bug.ACKNOWLEDGES_EARLY ? CompletableFuture.completedFuture(null) : copied)
              .thenRun(() -> call.reply(bytes("")));
        });
    worker.listen(1);
  }

  private static String log(Map<String, byte[]> disk) {
    return new String(disk.getOrDefault("log", new byte[0]), UTF_8);
  }

  private static void append(Map<String, byte[]> disk, String entry) {
    disk.put("log", (log(disk) + " " + entry).getBytes(UTF_8));
  }

  private static MemorySegment bytes(String text) {
    return MemorySegment.ofArray(text.getBytes(UTF_8));
  }

  private static String text(MemorySegment bytes) {
    return new String(bytes.toArray(JAVA_BYTE), UTF_8);
  }

  /** Asks until it gets an answer, on a new connection after each failure. */
  private static final class Peer {
    private final SharedWorker worker;
    private final ScheduledExecutorService timer;
    private final InetSocketAddress address;
    private CompletableFuture<SharedEndpoint> connection;

    Peer(Twinwire twinwire, Node server) {
      worker = twinwire.newSharedWorker();
      timer = twinwire.newScheduledExecutor(1);
      address = new InetSocketAddress(server.simulated().address(), 1);
    }

    CompletableFuture<String> ask(int handler, String body) {
      CompletableFuture<String> answer = new CompletableFuture<>();
      attempt(handler, body, answer);
      return answer;
    }

    @SuppressWarnings("ReferenceEquality") // Another request may have replaced it already.
    private void attempt(int handler, String body, CompletableFuture<String> answer) {
      connection = connection == null ? worker.connectAsync(address) : connection;
      var used = connection;
      used.thenCompose(to -> to.withTimeout(Duration.ofSeconds(1)).callAsync(handler, bytes(body)))
          .whenComplete((reply, failure) -> {
            if (failure == null) {
              answer.complete(text(reply));
              return;
            }
            if (used == connection) {
              connection = null;
              used.thenAccept(SharedEndpoint::abortAsync);
            }
            timer.schedule(() -> attempt(handler, body, answer), 200, MILLISECONDS);
          });
    }
  }
}
