package com.example.twinwire;

import static dev.twinwire.Completion.IGNORE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.twinwire.Buffer;
import dev.twinwire.Endpoint;
import dev.twinwire.Incoming;
import dev.twinwire.Listener;
import dev.twinwire.Result;
import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Bounces a counter between two bare workers. Each belongs to the thread that creates it. */
public final class PingPong {
  private static final long PING = 1;
  private static final long PONG = 2;
  private static final int ROUNDS = 1000;

  private PingPong() {}

  public static void main(String[] args) throws InterruptedException, ExecutionException {
    try (Twinwire twinwire = Twinwire.open(Settings.builder().backend("best").build());
        ExecutorService thread = Executors.newSingleThreadExecutor();
        Worker server = twinwire.newWorker();
        Listener listener = server.listen(0, Incoming::accept)) {
      InetSocketAddress address = listener.address();
      Future<String> outcome = thread.submit(() -> ping(twinwire, address));
      pong(server);
      // The client's close waits for this side, which answers only while it makes progress.
      while (!outcome.isDone()) {
        server.awaitWork(TimeUnit.MILLISECONDS.toNanos(1));
        server.progress();
      }
      System.out.println(outcome.get());
    }
  }

  private static String ping(Twinwire twinwire, InetSocketAddress address) {
    try (Worker worker = twinwire.newWorker();
        Buffer buffer = worker.allocate(Long.BYTES)) {
      Endpoint server = worker.connect(address);
      MemorySegment counter = buffer.segment();
      counter.set(JAVA_LONG, 0, 0);
      for (int round = 0; round < ROUNDS; round++) {
        finish(worker, server.send(PING, counter, IGNORE));
        finish(worker, server.receive(PONG, counter, IGNORE));
      }
      return "counted to " + counter.get(JAVA_LONG, 0) + " over " + server.path();
    }
  }

  private static void pong(Worker worker) {
    try (Buffer buffer = worker.allocate(Long.BYTES)) {
      MemorySegment counter = buffer.segment();
      for (int round = 0; round < ROUNDS; round++) {
        Result ping = finish(worker, worker.receive(PING, counter, IGNORE));
        counter.set(JAVA_LONG, 0, counter.get(JAVA_LONG, 0) + 1);
        finish(worker, Objects.requireNonNull(ping.endpoint()).send(PONG, counter, IGNORE));
      }
    }
  }

  /** Drives the worker until the request has ended, and throws unless it succeeded in time. */
  private static Result finish(Worker worker, long request) {
    worker.setTimeout(request, TimeUnit.SECONDS.toNanos(30));
    return worker.await(request).orThrow();
  }
}
