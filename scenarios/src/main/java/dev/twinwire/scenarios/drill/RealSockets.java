package dev.twinwire.scenarios.drill;

import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.tcp.SocketMedium;
import dev.twinwire.tcp.pipe.Listener;
import dev.twinwire.tcp.pipe.Pipe;
import dev.twinwire.tcp.pipe.Selectable;
import dev.twinwire.tcp.pipe.Switchboard;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/**
 * Holds the host's loopback sockets to the contract that the seeded ones keep in all other runs. It
 * is the one drill in real time, so it bounds a wait only to tell a hang.
 */
final class RealSockets {
  private static final long PATIENCE_NANOS = 10_000_000_000L;

  private final Dice dice;
  private final Switchboard board = new SocketMedium().open(null);
  private final List<Selectable> opened = new ArrayList<>();

  private RealSockets(Dice dice) {
    this.dice = dice;
  }

  static void run(Dice dice) throws IOException {
    RealSockets drill = new RealSockets(dice);
    MemorySegment memory = drill.board.allocate(1 + dice.below(1 << 16));
    try {
      drill.sleep();
      drill.converse(memory);
    } finally {
      drill.opened.forEach(Selectable::close);
      drill.board.close();
    }
    Check.that(!memory.scope().isAlive(), "a switchboard's buffers end with it");
    drill.board.wakeUp();
  }

  private void sleep() throws IOException {
    CompletableFuture<Void> alarm =
        CompletableFuture.runAsync(
            board::wakeUp, CompletableFuture.delayedExecutor(PATIENCE_NANOS, TimeUnit.NANOSECONDS));
    long start = System.nanoTime();
    board.select(dice.of(0, 1, dice.magnitude(2_000_000)), _ -> {});
    board.wakeUp();
    board.select(Long.MAX_VALUE, _ -> {});
    alarm.cancel(false);
    Check.that(System.nanoTime() - start < PATIENCE_NANOS, "a short or woken select returns");
  }

  private void converse(MemorySegment memory) throws IOException {
    Listener listener = keep(board.listen(0, 4));
    InetSocketAddress address = new InetSocketAddress(board.address(), listener.port());
    try {
      keep(board.listen(listener.port(), 4));
      Check.that(false, "a port cannot be taken twice");
    } catch (BindException _) {
      Check.that(
          listener.isOpen() && listener.accept() == null, "a listener has no connection yet");
    }
    Pipe caller = keep(board.dial(address));
    if (!caller.isConnected()) {
      await(caller, Selectable.CONNECTION);
      Check.that(
          caller.finishConnect() && caller.isConnected(), "a pipe that is reported has connected");
    }
    await(listener, Selectable.INPUT);
    Pipe callee = keep(Check.present(listener.accept(), "a connection"));
    Check.equal(address, caller.remoteAddress(), "the address that was dialed");
    Check.that(board.owners().containsAll(opened), "a switchboard knows its owners");
    boolean forth = dice.oneIn(2);
    transfer(forth ? caller : callee, forth ? callee : caller, memory);
    listener.close();
    listener.want(Selectable.INPUT);
    Check.that(!listener.isOpen(), "a listener has closed");
  }

  private void transfer(Pipe from, Pipe to, MemorySegment memory) throws IOException {
    ByteBuffer out = Payload.of(1, (int) memory.byteSize()).asByteBuffer();
    ByteBuffer in = memory.asByteBuffer();
    Check.equal(0, to.read(in), "the bytes of a pipe that has none");
    while (in.hasRemaining()) {
      if (out.position() == in.position()) {
        await(from, Selectable.OUTPUT);
        from.write(out);
      }
      await(to, Selectable.INPUT);
      Check.atLeast(1, to.read(in), "the bytes of a pipe that is reported");
    }
    Payload.verify(memory, 1);
    if (dice.oneIn(2)) {
      from.shutdownOutput();
    } else {
      from.close();
    }
    await(to, Selectable.INPUT);
    Check.equal(-1, to.read(in.clear()), "the read at the end of a stream");
  }

  private <T extends Selectable> T keep(T selectable) throws IOException {
    opened.add(selectable);
    selectable.register(selectable);
    return selectable;
  }

  /** Nothing else wants anything meanwhile, and so nothing else may be reported. */
  private void await(Selectable selectable, int readiness) throws IOException {
    List<Object> ready = new ArrayList<>();
    selectable.want(readiness);
    for (long start = System.nanoTime();
        ready.isEmpty() && System.nanoTime() - start < PATIENCE_NANOS; ) {
      board.select(PATIENCE_NANOS, ready::add);
    }
    selectable.want(0);
    Check.equal(List.of(selectable), ready, "what is reported");
  }
}
