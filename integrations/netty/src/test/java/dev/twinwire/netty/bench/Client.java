package dev.twinwire.netty.bench;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.DuplexChannel;
import java.net.InetAddress;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Measures against a {@link Server}, for each {@link Benchmark.Work} on its standard input. */
@SuppressWarnings("FutureReturnValueIgnored")
public final class Client {
  private static final long RUN_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
  private static final int MIB = 1 << 20;

  private Client() {}

  public static void main(String[] args) throws Exception {
    int echo = Integer.parseInt(args[1]);
    int sink = Integer.parseInt(args[2]);
    try (Transport transport = new Transport(args[0])) {
      for (String line; (line = IO.readln()) != null; ) {
        IO.println(
            switch (Benchmark.Work.valueOf(line)) {
              case ROUND_TRIP -> measure(transport, echo, new PingPong());
              case SAME_BUFFER -> measure(transport, sink, new Source(false));
              case NEW_BUFFERS -> measure(transport, sink, new Source(true));
            });
      }
    }
  }

  private static double measure(Transport transport, int port, Run run) throws Exception {
    Channel channel =
        transport
            .client()
            .handler(run)
            .connect(InetAddress.getLoopbackAddress(), port)
            .sync()
            .channel();
    double figure = run.figure.get(30, TimeUnit.SECONDS);
    channel.close().sync();
    return figure;
  }

  private abstract static class Run extends ChannelInboundHandlerAdapter {
    final CompletableFuture<Double> figure = new CompletableFuture<>();
    long startNanos;

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      figure.completeExceptionally(cause);
    }
  }

  /** Gives the median round trip in microseconds. */
  private static final class PingPong extends Run {
    private static final byte[] PING = new byte[64];

    private final long[] samples = new long[500_000];
    private int count;
    private int missing;
    private long sentNanos;

    @Override
    public void channelActive(ChannelHandlerContext context) {
      startNanos = System.nanoTime();
      ping(context, startNanos);
    }

    private void ping(ChannelHandlerContext context, long now) {
      sentNanos = now;
      missing = PING.length;
      context.writeAndFlush(context.alloc().buffer(PING.length).writeBytes(PING));
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      missing -= ((ByteBuf) message).readableBytes();
      ((ByteBuf) message).release();
      if (missing > 0) {
        return;
      }
      long now = System.nanoTime();
      samples[count++] = now - sentNanos;
      if (now - startNanos < RUN_NANOS && count < samples.length) {
        ping(context, now);
      } else {
        Arrays.sort(samples, 0, count);
        figure.complete(samples[count / 2] / 1e3);
      }
    }
  }

  /** Writes while the channel is writable, and gives the MiB a second that the sink confirms. */
  private static final class Source extends Run {
    private final boolean newBuffers;
    private ByteBuf payload;
    private ChannelFuture last;
    private long bytes;

    Source(boolean newBuffers) {
      this.newBuffers = newBuffers;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
      payload = context.alloc().directBuffer(MIB).writeZero(MIB);
      startNanos = System.nanoTime();
      channelWritabilityChanged(context);
    }

    @Override
    public void channelWritabilityChanged(ChannelHandlerContext context) {
      while (payload != null && context.channel().isWritable()) {
        if (System.nanoTime() - startNanos > RUN_NANOS) {
          payload.release();
          payload = null;
          last.addListener(_ -> ((DuplexChannel) context.channel()).shutdownOutput());
          return;
        }
        bytes += MIB;
        last =
            context.write(
                newBuffers
                    ? context.alloc().directBuffer(MIB).writeBytes(payload, 0, MIB)
                    : payload.retainedDuplicate());
        context.flush();
      }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      long received = ((ByteBuf) message).readLong();
      ((ByteBuf) message).release();
      if (received != bytes) {
        throw new AssertionError("the sink got " + received + " of " + bytes + " bytes");
      }
      figure.complete((double) bytes / MIB / ((System.nanoTime() - startNanos) / 1e9));
    }
  }
}
