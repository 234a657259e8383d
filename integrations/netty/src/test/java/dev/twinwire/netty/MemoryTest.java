package dev.twinwire.netty;

import static io.netty.channel.ChannelOption.ALLOCATOR;
import static io.netty.channel.ChannelOption.AUTO_READ;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.Statistics;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoopGroup;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

@SuppressWarnings("FutureReturnValueIgnored")
class MemoryTest extends OnBackends {
  private long total(ToLongFunction<Statistics> counter) {
    return rig.workers().stream().mapToLong(w -> counter.applyAsLong(w.statistics())).sum();
  }

  @Test
  void aLargeWriteIsNeitherCopiedNorRegisteredAtEitherEnd() {
    connect();
    server.keeping = true;
    ByteBuf buffer = client.onLoop(() -> client.next(MIB));
    assertThat(PoolByteBuf.isSoleReference(buffer)).isTrue();
    long copied = total(Statistics::bytesCopied);
    client.channel.writeAndFlush(buffer);
    server.awaitAllFrom(client);

    assertThat(total(Statistics::bytesCopied)).isEqualTo(copied);
    assertThat(total(Statistics::cacheMisses)).isZero();
    assertThat(server.kept).allMatch(PoolByteBuf::isSoleReference);
    server.kept.forEach(ByteBuf::release);
    Wait.until(() -> total(Statistics::liveBuffers) == 0);
  }

  @Test
  void theUsersAllocatorIsKept() {
    clientBootstrap.option(ALLOCATOR, UnpooledByteBufAllocator.DEFAULT);
    connect();
    assertThat(client.channel.alloc()).isSameAs(UnpooledByteBufAllocator.DEFAULT);
  }

  @Test
  void aPoolBufferGrowsAndShrinksOnAnyThread() {
    connect();
    ByteBuf buffer = client.onLoop(() -> client.out.fill(client.next(40_000), 100_000));
    assertThat(total(Statistics::liveBuffers)).isOne();
    client.out.fill(buffer, MIB).capacity(buffer.writerIndex());
    Wait.until(() -> total(Statistics::liveBuffers) == 0);
    client.channel.writeAndFlush(buffer);
    server.awaitAllFrom(client);
  }

  @Test
  void buffersAndTheAllocatorOutliveTheirGroupAndTheContext() {
    connect();
    server.keeping = true;
    client.channel.writeAndFlush(client.next(MIB));
    server.awaitAllFrom(client);
    ByteBufAllocator allocator = server.channel.alloc();
    rig.close();

    assertThat(server.kept).allMatch(PoolByteBuf::isSoleReference);
    ByteBuf all = Unpooled.wrappedBuffer(server.kept.toArray(ByteBuf[]::new));
    ByteBuf copy = allocator.directBuffer(MIB).writeBytes(all);
    assertThat(ByteBufUtil.getBytes(copy)).isEqualTo(new Pattern().next(MIB));
    assertThat(all.release()).isTrue();
    assertThat(copy.release()).isTrue();
  }

  @Test
  void anApplicationThatHoardsBuffersLeavesPinnedMemoryForConnections() {
    reopen(settings -> settings.pinLimitBytes(12 * MIB));
    connect();
    server.keeping = true;
    List<ByteBuf> hoard =
        client.onLoop(() -> Stream.generate(() -> client.next(MIB)).limit(16).toList());
    assertThat(hoard).anyMatch(PoolByteBuf::isSoleReference);
    hoard.forEach(buffer -> client.channel.writeAndFlush(buffer.retain()));
    server.awaitAllFrom(client);

    End other = dial();
    other.channel.writeAndFlush(other.next(MIB));
    accept().awaitAllFrom(other);
    hoard.forEach(ByteBuf::release);
    server.kept.forEach(ByteBuf::release);
  }

  @Test
  void aProxyPassesOneLoopsBuffersToAnotherThatOutlivesIt() {
    serverBootstrap.childOption(AUTO_READ, false);
    connect();
    EventLoopGroup front = rig.newGroup(1);
    serverBootstrap = new ServerBootstrap().group(front).channel(TwinwireServerChannel.class);
    CompletableFuture<Void> forwarded = new CompletableFuture<>();
    listen(
        new ChannelInboundHandlerAdapter() {
          @Override
          public void channelRead(ChannelHandlerContext context, Object message) {
            client.channel.writeAndFlush(message);
          }

          @Override
          public void channelInactive(ChannelHandlerContext context) {
            forwarded.complete(null);
          }
        });
    End source = dial();
    source.channel.writeAndFlush(source.next(12 * MIB));
    source.channel.close();
    forwarded.join();
    Rig.shutDown(front);

    server.channel.config().setAutoRead(true);
    server.awaitAllFrom(source);
  }
}
