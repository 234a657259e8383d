package com.example.twinwire;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.twinwire.Buffer;
import dev.twinwire.Inbox;
import dev.twinwire.Settings;
import dev.twinwire.SharedClaim;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.LongStream;

/**
 * Shuffles the numbers below a million. Each mapper has a file with one block for each reducer, and
 * sends the blocks straight from the mapped file. Each reducer adds up what it gets.
 */
public final class BlockShuffle {
  private static final long NUMBERS = 1_000_000;
  private static final int MAPPERS = 2;
  private static final int REDUCERS = 3;
  private static final long BLOCK = 1;
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /** Block {@code r} of the file lies between offsets {@code r} and {@code r + 1}. */
  private record MapOutput(Path file, List<Long> offsets) {}

  private BlockShuffle() {}

  public static void main(String[] args)
      throws IOException, InterruptedException, ExecutionException {
    try (Twinwire twinwire = Twinwire.open(Settings.builder().backend("best").build());
        ExecutorService tasks = Executors.newVirtualThreadPerTaskExecutor()) {
      List<InetSocketAddress> reducers = new ArrayList<>();
      List<Future<Long>> sums = new ArrayList<>();
      for (int reducer = 0; reducer < REDUCERS; reducer++) {
        SharedWorker worker = twinwire.newSharedWorker();
        reducers.add(worker.listen(0).address());
        sums.add(tasks.submit(() -> reduce(worker.withTimeout(PATIENCE))));
      }
      SharedWorker sender = twinwire.newSharedWorker();
      for (int mapper = 0; mapper < MAPPERS; mapper++) {
        Path file = Files.createTempFile("shuffle", ".blocks");
        try {
          send(sender, map(mapper, file), reducers);
        } finally {
          Files.delete(file);
        }
      }
      long total = 0;
      for (Future<Long> sum : sums) {
        total += sum.get();
      }
      System.out.println(REDUCERS + " reducers summed to " + total);
    }
  }

  /** Writes this mapper's share of the numbers, grouped by reducer. */
  private static MapOutput map(int mapper, Path file) throws IOException {
    List<Long> offsets = new ArrayList<>(List.of(0L));
    ByteBuffer bytes =
        ByteBuffer.allocate(Math.toIntExact(NUMBERS * Long.BYTES)).order(ByteOrder.nativeOrder());
    for (int reducer = 0; reducer < REDUCERS; reducer++) {
      LongStream.iterate(reducer, number -> number < NUMBERS, number -> number + REDUCERS)
          .filter(number -> number % MAPPERS == mapper)
          .forEach(bytes::putLong);
      offsets.add((long) bytes.position());
    }
    Files.write(file, Arrays.copyOf(bytes.array(), bytes.position()));
    return new MapOutput(file, offsets);
  }

  private static void send(SharedWorker worker, MapOutput output, List<InetSocketAddress> reducers)
      throws IOException, InterruptedException {
    List<SharedEndpoint> endpoints = new ArrayList<>();
    for (InetSocketAddress reducer : reducers) {
      endpoints.add(worker.connect(reducer).withTimeout(PATIENCE));
    }
    try (FileChannel channel = FileChannel.open(output.file());
        Arena arena = Arena.ofShared()) {
      MemorySegment file = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena);
      CompletableFuture<?>[] sends = new CompletableFuture<?>[endpoints.size()];
      for (int reducer = 0; reducer < sends.length; reducer++) {
        long start = output.offsets().get(reducer);
        MemorySegment block = file.asSlice(start, output.offsets().get(reducer + 1) - start);
        sends[reducer] = endpoints.get(reducer).sendAsync(BLOCK, block);
      }
      // The file must stay mapped until every send has ended, even if one of them fails.
      CompletableFuture.allOf(sends).join();
    }
    endpoints.forEach(SharedEndpoint::close);
  }

  private static long reduce(SharedWorker worker) throws InterruptedException {
    long sum = 0;
    for (int blocks = 0; blocks < MAPPERS; blocks++) {
      // A claim tells the length before the payload moves, so the buffer fits exactly.
      SharedClaim block = worker.claim(BLOCK, Inbox.EXACT);
      try (Buffer buffer = worker.allocate(block.length())) {
        block.withTimeout(PATIENCE).receive(buffer.segment());
        for (long offset = 0; offset < block.length(); offset += Long.BYTES) {
          sum += buffer.segment().get(JAVA_LONG, offset);
        }
      }
    }
    return sum;
  }
}
