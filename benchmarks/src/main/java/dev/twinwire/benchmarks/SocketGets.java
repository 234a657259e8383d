package dev.twinwire.benchmarks;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Does to a {@link SocketStore} on loopback what {@code twinwire perf call} does to its own, with a
 * virtual thread and a connection for each caller. Run {@code server}, which prints its port and
 * ends with its input, and {@code client PORT BYTES CALLERS}. The client warms up, and then for
 * each line of its input gets for about a second and prints the rate.
 */
public final class SocketGets {
  private static final int KEYS = 4;
  private static final long SECOND = 1_000_000_000;
  private static final long WARM_UP_NANOS = 4 * SECOND;

  private final List<Callable<Long>> callers = new ArrayList<>();
  private final AtomicLong unclaimed = new AtomicLong();

  private SocketGets(InetSocketAddress server, int bytes, int count) throws IOException {
    for (int i = 0; i < count; i++) {
      callers.add(new Caller(SocketStore.Client.connect(server), i, bytes));
    }
    SocketStore.Client writer = SocketStore.Client.connect(server);
    for (long key = 0; key < KEYS; key++) {
      writer.put(
          key, ByteBuffer.allocate(bytes).putLong(0, key).putLong(bytes - Long.BYTES, key).array());
    }
    writer.socket().close();
  }

  public static void main(String[] args) throws Exception {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    BufferedReader input =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    if (args[0].equals("server")) {
      serve(loopback, input);
      return;
    }
    SocketGets gets =
        new SocketGets(
            new InetSocketAddress(loopback, Integer.parseInt(args[1])),
            Integer.parseInt(args[2]),
            Integer.parseInt(args[3]));
    double rate = 0;
    for (long start = System.nanoTime(); System.nanoTime() - start < WARM_UP_NANOS; ) {
      rate = gets.round((long) (rate / 10));
    }
    do {
      System.out.println("{\"calls_per_s\": " + gets.round((long) rate) + "}");
    } while (input.readLine() != null);
  }

  private static void serve(InetAddress address, BufferedReader input) throws IOException {
    try (ServerSocket listener = new ServerSocket(0, 1024, address)) {
      Thread.startVirtualThread(() -> {
        try {
          new SocketStore().serve(listener);
        } catch (IOException e) {
          // The listener was closed.
        }
      });
      System.out.println(listener.getLocalPort());
      input.skip(Long.MAX_VALUE);
    }
  }

  private double round(long wanted) throws InterruptedException, ExecutionException {
    long count = Math.max(wanted, callers.size());
    unclaimed.set(count);
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      long start = System.nanoTime();
      long end = start;
      for (Future<Long> caller : threads.invokeAll(callers)) {
        end = Math.max(end, caller.get());
      }
      return (double) count * SECOND / (end - start);
    }
  }

  /** Checks the length and both ends of each value, and returns when it finished. */
  private final class Caller implements Callable<Long> {
    private final SocketStore.Client store;
    private final ByteBuffer reply;
    private long key;

    Caller(SocketStore.Client store, int number, int bytes) {
      this.store = store;
      key = number;
      reply = ByteBuffer.allocate(bytes);
    }

    @Override
    public Long call() throws IOException {
      while (unclaimed.getAndDecrement() > 0) {
        key = (key + 1) % KEYS;
        if (store.get(key, reply.array()) != reply.capacity()
            || reply.getLong(0) != key
            || reply.getLong(reply.capacity() - Long.BYTES) != key) {
          throw new IOException("the value of key " + key + " is wrong");
        }
      }
      return System.nanoTime();
    }
  }
}
