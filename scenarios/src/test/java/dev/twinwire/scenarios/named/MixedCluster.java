package dev.twinwire.scenarios.named;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.twinwire.Buffer;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Right;
import dev.twinwire.Settings;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedExposure;
import dev.twinwire.SharedIncoming;
import dev.twinwire.SharedListener;
import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * One listener on an RDMA host, with a client on each path at once. It needs two hosts, and root on
 * the second to block RoCE's port.
 *
 * <pre>
 * serve FILE            on the RDMA host; writes its address and port to the file
 * local HOST PORT       on the same host
 * remote HOST PORT      on the other
 * </pre>
 */
public final class MixedCluster {
  private static final int MEET = 1;
  private static final int ECHO = 2;
  private static final int LEAVE = 3;
  private static final int CLIENTS = 3;
  private static final int ADDS = 300;
  private static final int LARGE = 256 << 10;
  private static final long PATIENCE_SECONDS = 200;

  private MixedCluster() {}

  public static void main(String[] args) throws Exception {
    if (args[0].equals("serve")) {
      serve(Path.of(args[1]));
      return;
    }
    InetSocketAddress server =
        new InetSocketAddress(InetAddress.ofLiteral(args[1]), Integer.parseInt(args[2]));
    try (Twinwire best = Twinwire.open(settings("best").build())) {
      if (args[0].equals("local")) {
        visit(best, server, "shm");
      } else {
        visitRemotely(best, server);
      }
    }
  }

  private static Settings.Builder settings(String backend) {
    // An emulated CPU that loads classes is slow to answer.
    return Settings.builder()
        .backend(backend)
        .peerTimeout(Duration.ofSeconds(60))
        .connectTimeout(Duration.ofSeconds(60));
  }

  private static void serve(Path announcement) throws Exception {
    try (Twinwire twinwire =
            Twinwire.open(settings("best").address(InetAddress.ofLiteral("0.0.0.0")).build());
        SharedWorker worker = twinwire.newSharedWorker();
        Buffer counter = worker.allocate(Long.BYTES);
        SharedExposure exposure =
            worker.expose(counter.segment().fill((byte) 0), EnumSet.of(Right.ATOMIC))) {
      Set<String> paths = ConcurrentHashMap.newKeySet();
      CountDownLatch met = new CountDownLatch(CLIENTS);
      CountDownLatch left = new CountDownLatch(CLIENTS + 1);
      worker.handleBlocking(
          MEET,
          call -> {
            paths.add(call.endpoint().path());
            met.countDown();
            check(met.await(PATIENCE_SECONDS, TimeUnit.SECONDS), "all clients have come");
            call.reply(MemorySegment.ofArray(exposure.descriptor()));
          });
      worker.handleLent(ECHO, call -> call.reply(call.body()));
      worker.handle(
          LEAVE,
          call -> {
            call.reply(call.body());
            left.countDown();
          });
      SharedListener listener = worker.listen(0, SharedIncoming::accept);
      InetSocketAddress address = listener.reachableAddress();
      Files.writeString(
          announcement, address.getAddress().getHostAddress() + " " + address.getPort() + "\n");
      check(left.await(PATIENCE_SECONDS, TimeUnit.SECONDS), "all clients have left");
      long total = counter.segment().get(JAVA_LONG, 0);
      check(
          paths.equals(Set.of("shm", "verbs", "tcp")),
          "served " + new TreeSet<>(paths) + " at once");
      check(total == CLIENTS * ADDS, "their atomics add up to " + total);
    }
  }

  private static void visitRemotely(Twinwire best, InetSocketAddress server) throws Exception {
    try (Twinwire tcp = Twinwire.open(settings("tcp").build());
        ExecutorService threads = Executors.newCachedThreadPool()) {
      for (Future<Object> visit :
          threads.<Object>invokeAll(
              List.of(() -> visit(best, server, "verbs"), () -> visit(tcp, server, "tcp")))) {
        visit.get();
      }
    }
    try (Twinwire auto = Twinwire.open(settings("auto").device("roce0").build())) {
      check(
          auto.newSharedWorker().connect(server).path().equals("verbs"),
          "a worker with verbs alone connects too");
    }
    SharedWorker worker = best.newSharedWorker();
    // On the way in: once the kernel has refused to send one of its packets, soft-RoCE connects no
    // more.
    run("tc qdisc add dev roce0 clsact");
    try {
      run(
          "tc filter add dev roce0 ingress protocol ip u32 match ip protocol 17 0xff match ip dport 4791 0xffff action drop");
      long start = System.nanoTime();
      SharedEndpoint endpoint = worker.connect(server);
      long millis = (System.nanoTime() - start) / 1_000_000;
      check(
          endpoint.path().equals("tcp") && worker.statistics().fallbacks() == 1,
          "with RoCE's port blocked, fell back to tcp in " + millis + " ms");
      endpoint.call(LEAVE, MemorySegment.ofArray(new byte[1]));
    } finally {
      run("tc qdisc del dev roce0 clsact");
    }
  }

  private static Object visit(Twinwire context, InetSocketAddress server, String path)
      throws Exception {
    try (SharedWorker worker = context.newSharedWorker();
        Buffer body = worker.allocate(LARGE);
        Buffer reply = worker.allocate(LARGE)) {
      SharedEndpoint endpoint = worker.connect(server);
      check(
          endpoint.path().equals(path) && worker.statistics().fallbacks() == 0,
          "connected over " + endpoint.path() + " from " + endpoint.localAddress());
      RemoteRegion counter =
          RemoteRegion.of(endpoint.call(MEET, body.segment().asSlice(0, 1)).toArray(JAVA_BYTE));
      for (int i = 0; i < ADDS; i++) {
        endpoint.fetchAndAdd(counter, 0, 1);
        if (i % 100 == 0) {
          endpoint.call(ECHO, body.segment().fill((byte) (i + 1)), reply.segment());
          if (reply.segment().mismatch(body.segment()) >= 0) {
            throw new AssertionError("a wrong echo over " + path);
          }
        }
      }
      return endpoint.call(LEAVE, body.segment().asSlice(0, 1));
    }
  }

  private static void run(String command) throws Exception {
    if (new ProcessBuilder(command.split(" ", -1)).inheritIO().start().waitFor() != 0) {
      throw new AssertionError(command + " failed");
    }
  }

  private static void check(boolean holds, String claim) {
    if (!holds) {
      throw new AssertionError("not so: " + claim);
    }
    System.out.println(claim);
  }
}
