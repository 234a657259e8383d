package dev.twinwire.shm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.tcp.pipe.Listener;
import dev.twinwire.tcp.pipe.Selectable;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;

/** A switchboard without a NIC. Each pipe is its own owner. */
final class Side implements AutoCloseable {
  record Pair(ShmPipe client, ShmPipe server) {}

  final ShmSwitchboard switchboard;
  private final List<Selectable> opened = new ArrayList<>();

  Side() {
    this(InetAddress.getLoopbackAddress(), new BulkBudget(BulkBudget.AREAS, System::nanoTime));
  }

  Side(InetAddress address, BulkBudget budget) {
    try {
      switchboard = new ShmSwitchboard(address, budget);
    } catch (IOException e) {
      throw new AssertionError(e);
    }
  }

  /** Writes as much as fits, and returns how much. */
  static int write(ShmPipe pipe, byte[] bytes, int from, int length) throws IOException {
    int done = 0;
    for (int piece; done < length && (piece = pipe.claim(length - done)) > 0; done += piece) {
      MemorySegment.copy(bytes, from + done, pipe.memory(), JAVA_BYTE, pipe.claimedAt(), piece);
      pipe.commit();
    }
    return done;
  }

  /** Returns the next piece, which is empty if there is none. */
  static byte[] read(ShmPipe pipe) throws IOException {
    int length = pipe.peek();
    if (length <= 0) {
      return new byte[0];
    }
    byte[] piece = pipe.memory().asSlice(pipe.peekedAt(), length).toArray(JAVA_BYTE);
    pipe.consume();
    return piece;
  }

  Listener listen(int port, int backlog) throws IOException {
    return adopt(switchboard.listen(port, backlog));
  }

  InetSocketAddress addressOf(Listener listener) {
    return new InetSocketAddress(switchboard.address(), listener.port());
  }

  ShmPipe startToDial(InetSocketAddress remote) throws IOException {
    return adopt((ShmPipe) switchboard.dial(remote));
  }

  ShmPipe dial(InetSocketAddress remote) throws IOException {
    ShmPipe pipe = startToDial(remote);
    assertThat(pipe.finishConnect()).isTrue();
    return pipe;
  }

  ShmPipe accept(Listener listener) throws IOException {
    return adopt((ShmPipe) listener.accept());
  }

  Pair connectTo(Side server) throws IOException {
    Listener listener = server.listen(0, 1);
    Pair pair = new Pair(dial(server.addressOf(listener)), server.accept(listener));
    listener.close();
    select(0);
    return pair;
  }

  List<Object> select(long timeoutNanos) throws IOException {
    List<Object> ready = new ArrayList<>();
    switchboard.select(timeoutNanos, ready::add);
    return ready;
  }

  List<Object> poll(long nowNanos) throws IOException {
    List<Object> ready = new ArrayList<>();
    switchboard.poll(nowNanos, ready::add);
    return ready;
  }

  private <T extends Selectable> T adopt(T selectable) throws IOException {
    opened.add(selectable);
    selectable.register(selectable);
    selectable.want(Selectable.INPUT);
    return selectable;
  }

  @Override
  public void close() {
    opened.forEach(Selectable::close);
    switchboard.close();
  }
}
