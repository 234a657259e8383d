package dev.twinwire.netty;

import static io.netty.channel.ChannelOption.AUTO_READ;
import static io.netty.channel.ChannelOption.RECVBUF_ALLOCATOR;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelProgressiveFuture;
import io.netty.channel.ChannelProgressiveFutureListener;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.FixedRecvByteBufAllocator;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@SuppressWarnings("FutureReturnValueIgnored")
class WriteTest extends OnBackends {
  @Test
  void buffersOfEveryKindAndSizeArriveAndSucceedInOrder() {
    connect();
    writeEveryKind(client, server, 200);
  }

  @Test
  void aWorkerWithRoomForFewRequestsLosesNothing() {
    reopen(settings -> settings.maxRequests(3).maxQueuedSends(1));
    connect();
    End second = dial();
    End itsServer = accept();
    writeEveryKind(client, server, 50);
    second.onLoop(() -> {
      for (int i = 0; i < 20; i++) {
        second.channel.writeAndFlush(second.next(50_000));
      }
      return second.channel.close();
    });
    itsServer.awaitAllFrom(second);
    itsServer.awaitInactive();
    assertThat(itsServer.errors).isEmpty();
  }

  static void writeEveryKind(End from, End to, int count) {
    Random random = new Random(count);
    List<Integer> succeeded = new CopyOnWriteArrayList<>();
    for (int i = 0; i < count; i++) {
      int index = i;
      int length = i % 20 == 0 ? 0 : random.nextInt(1 << random.nextInt(4, 22));
      int kind = random.nextInt(7);
      boolean flush = i == count - 1 || random.nextBoolean();
      from.onLoop(() -> {
        ByteBuf buffer = bufferOfKind(kind, from, length);
        from.channel.write(buffer).addListener(f -> succeeded.add(f.isSuccess() ? index : -1));
        return flush ? from.channel.flush() : null;
      });
    }
    to.awaitAllFrom(from);
    Wait.until(() -> succeeded.size() == count);
    assertThat(succeeded).isEqualTo(IntStream.range(0, count).boxed().toList());
  }

  private static ByteBuf bufferOfKind(int kind, End from, int length) {
    return switch (kind) {
      case 0 -> from.next(length);
      case 1 -> Unpooled.wrappedBuffer(from.out.next(length));
      case 2 -> from.out.fill(ByteBufAllocator.DEFAULT.directBuffer(), length);
      case 3 -> from.next(length).asReadOnly();
      case 4 -> Unpooled.wrappedBuffer(from.out.next(length)).asReadOnly();
      case 5 ->
          from.out.fill(from.channel.alloc().buffer(length + 9).writeZero(9), length).skipBytes(9);
      default ->
          from.channel
              .alloc()
              .compositeBuffer()
              .addComponent(true, Unpooled.wrappedBuffer(from.out.next(length / 7)))
              .addComponent(true, from.next(length))
              .addComponent(true, from.next(5));
    };
  }

  @Test
  void aSmallWriteSucceedsAtOnceAsOnASocket() {
    connect();
    assertThat(client.onLoop(() -> client.channel.writeAndFlush(client.next(100)).isSuccess()))
        .isTrue();
  }

  @Test
  void memoryThatTheUserKeepsMayBeOverwrittenOnceItsWriteHasSucceeded() {
    connect();
    ByteBuf pooled = client.onLoop(() -> client.channel.alloc().directBuffer(MIB));
    ByteBuf heap = Unpooled.buffer(MIB);
    for (int i = 0; i < 4; i++) {
      for (ByteBuf reused : List.of(pooled, heap)) {
        client.out.fill(reused.clear(), MIB);
        ByteBuf view = i % 2 == 0 ? reused.retainedSlice() : Unpooled.unreleasableBuffer(reused);
        ChannelFuture write =
            client.onLoop(() ->
                client.channel.writeAndFlush(view).addListener(_ -> reused.setLong(MIB - 8, 0)));
        assertThat(Wait.causeOf(write)).isNull();
        client.onLoop(() -> null);
      }
    }
    server.awaitAllFrom(client);
    assertThat(pooled.release()).isTrue();
  }

  @Test
  void aReaderThatStandsStillStopsItsWriterUntilItGoesOn() {
    serverBootstrap.childOption(AUTO_READ, false);
    connect();
    List<ChannelFuture> writes = new ArrayList<>();
    for (int i = 0; i < 16; i++) {
      writes.add(client.onLoop(() -> client.channel.writeAndFlush(client.next(MIB))));
    }
    assertThat(Wait.causeOf(writes.get(3))).isNull();

    // Its loops and workers serve others meanwhile.
    End other = dial();
    End itsServer = accept();
    itsServer.channel.config().setAutoRead(true);
    other.channel.writeAndFlush(other.next(8 * MIB));
    itsServer.awaitAllFrom(other);

    assertThat(writes.get(8).isDone()).isFalse();
    assertThat(client.channel.isWritable()).isFalse();
    assertThat(server.received).hasValue(0);
    server.channel.config().setAutoRead(true);
    server.awaitAllFrom(client);
    Wait.until(client.channel::isWritable);
  }

  @Test
  void theUsersReceiveAllocatorDecidesTheSizes() {
    serverBootstrap.childOption(RECVBUF_ALLOCATOR, new FixedRecvByteBufAllocator(8192));
    connect();
    server.keeping = true;
    client.channel.writeAndFlush(client.next(MIB));
    server.awaitAllFrom(client);
    assertThat(server.kept).allMatch(buffer -> buffer.capacity() == 8192);
    server.kept.forEach(ByteBuf::release);
  }

  @Test
  void aFileBetweenTwoBuffersReportsItsProgress(@TempDir Path folder) throws IOException {
    connect();
    int length = 5 * MIB + 3;
    client.channel.write(client.next(MIB));
    Path file = Files.write(folder.resolve("file"), client.out.next(length));
    List<Long> steps = new CopyOnWriteArrayList<>();
    var promise = client.channel.newProgressivePromise();
    promise.addListener(
        new ChannelProgressiveFutureListener() {
          @Override
          public void operationProgressed(ChannelProgressiveFuture f, long progress, long total) {
            steps.add(progress);
          }

          @Override
          public void operationComplete(ChannelProgressiveFuture f) {}
        });
    client.channel.write(new DefaultFileRegion(file.toFile(), 0, length), promise);
    client.channel.writeAndFlush(client.next(10));
    server.awaitAllFrom(client);
    assertThat(steps).hasSizeGreaterThan(1).isSorted().endsWith((long) length);
  }

  @Test
  void memoryThatIsFreedUnderAWriteFailsItAndNothingElse() {
    serverBootstrap.childOption(AUTO_READ, false);
    connect();
    ChannelFuture write;
    try (Arena arena = Arena.ofShared()) {
      ByteBuf doomed = Unpooled.wrappedBuffer(arena.allocate(16 * MIB).asByteBuffer());
      write = client.channel.write(doomed);
      client.onLoop(() -> null);
    }
    client.channel.flush();
    assertThat(Wait.causeOf(write)).isNotNull();
    End other = dial();
    End itsServer = accept();
    itsServer.channel.writeAndFlush(itsServer.next(10));
    other.awaitAllFrom(itsServer);
  }

  @Test
  void anUnknownMessageFailsItsWriteAlone() {
    connect();
    assertThat(Wait.causeOf(client.channel.writeAndFlush("text")))
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessageContaining("String");
    client.channel.writeAndFlush(client.next(10));
    server.awaitAllFrom(client);
  }

  @Test
  void anArrayMayBeReusedAsSoonAsItsWriteHasReturned() {
    connect();
    client.onLoop(() -> {
      byte[] array = new byte[1000];
      for (int i = 0; i < 3; i++) {
        System.arraycopy(client.out.next(array.length), 0, array, 0, array.length);
        client.channel.write(Unpooled.wrappedBuffer(array));
      }
      return client.channel.flush();
    });
    server.awaitAllFrom(client);
  }
}
