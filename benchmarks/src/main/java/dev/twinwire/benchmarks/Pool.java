package dev.twinwire.benchmarks;

import dev.twinwire.Buffer;
import dev.twinwire.Settings;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.util.ResourceLeakDetector;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/**
 * Allocating and freeing 4 KiB. Netty runs at its best: on its own kind of thread, which has a
 * cache and a recycler, and with leak detection off.
 */
@SuppressWarnings("NullAway.Init") // JMH calls the set-up.
public class Pool extends Defaults {
  private static final int BYTES = 4096;

  private Loopback loop;

  @Setup
  public void open() {
    ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED);
    loop = new Loopback(Settings.defaults(), 0);
  }

  @TearDown
  public void close() {
    loop.close();
  }

  @Benchmark
  public Buffer twinwire() {
    Buffer buffer = loop.worker.allocate(BYTES);
    buffer.close();
    return buffer;
  }

  @Benchmark
  @Fork(
      value = 1,
      jvmArgsPrepend = {
        "-Djmh.executor=CUSTOM",
        "-Djmh.executor.class=dev.twinwire.benchmarks.NettyThreads"
      })
  public ByteBuf netty() {
    ByteBuf buffer = PooledByteBufAllocator.DEFAULT.directBuffer(BYTES);
    buffer.release();
    return buffer;
  }
}
