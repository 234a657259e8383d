package com.example.twinwire.grpc;

import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.netty.TwinwireChannel;
import dev.twinwire.netty.TwinwireIoHandler;
import dev.twinwire.netty.TwinwireServerChannel;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.Server;
import io.grpc.StatusException;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.BlockingClientCall;
import io.grpc.stub.ClientCalls;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import java.io.IOException;
import java.net.SocketAddress;
import java.util.Arrays;
import java.util.Random;
import java.util.concurrent.TimeUnit;

/** Serves {@link Checksums} and calls it. {@code TWINWIRE_BACKEND} may name another backend. */
public final class Main {
  private Main() {}

  public static void main(String[] args) throws Exception {
    Settings settings = Settings.builder().backend("best").loadEnvironment().build();
    try (Twinwire twinwire = Twinwire.open(settings)) {
      EventLoopGroup group =
          new MultiThreadIoEventLoopGroup(2, TwinwireIoHandler.newFactory(twinwire));
      try {
        serveAndCall(group);
      } finally {
        // The loops close their workers, which the context waits for.
        group.shutdownGracefully(0, 10, TimeUnit.SECONDS).sync();
      }
      System.out.println("unary and streaming calls answered on " + twinwire.backendName());
    }
  }

  private static void serveAndCall(EventLoopGroup group)
      throws IOException, InterruptedException, StatusException {
    // doc:begin netty-grpc
    Server server =
        NettyServerBuilder.forPort(0)
            .channelType(TwinwireServerChannel.class)
            .bossEventLoopGroup(group)
            .workerEventLoopGroup(group)
            .addService(Checksums.service())
            .build()
            .start();
    SocketAddress address = server.getListenSockets().getFirst();
    ManagedChannel channel =
        NettyChannelBuilder.forAddress(address)
            .channelType(TwinwireChannel.class)
            .eventLoopGroup(group)
            .usePlaintext()
            .build();
    // doc:end
    try {
      call(channel);
    } finally {
      channel.shutdown().awaitTermination(10, TimeUnit.SECONDS);
      server.shutdown().awaitTermination(10, TimeUnit.SECONDS);
    }
  }

  private static void call(ManagedChannel channel) throws InterruptedException, StatusException {
    CallOptions options = CallOptions.DEFAULT.withDeadlineAfter(2, TimeUnit.MINUTES);
    byte[] large = block(1 << 20);
    check(large, ClientCalls.blockingUnaryCall(channel, Checksums.ONE, options, large));

    BlockingClientCall<byte[], byte[]> stream =
        ClientCalls.blockingBidiStreamingCall(channel, Checksums.EACH, options);
    for (int length = 1; length <= 100_000; length *= 10) {
      byte[] block = block(length);
      stream.write(block);
      check(block, stream.read());
    }
    stream.halfClose();
    if (stream.hasNext()) {
      throw new IllegalStateException("more answers than blocks");
    }
  }

  private static byte[] block(int length) {
    byte[] block = new byte[length];
    new Random(length).nextBytes(block);
    return block;
  }

  private static void check(byte[] block, byte[] answer) {
    if (!Arrays.equals(answer, Checksums.of(block))) {
      throw new IllegalStateException("a wrong checksum for " + block.length + " bytes");
    }
  }
}
