package dev.twinwire.shm;

import dev.twinwire.spi.TransportException;
import dev.twinwire.spi.internal.Watcher;
import dev.twinwire.tcp.pipe.Listener;
import dev.twinwire.tcp.pipe.LoosePipe;
import dev.twinwire.tcp.pipe.Pipe;
import dev.twinwire.tcp.pipe.Switchboard;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the pipes that are ready. Before the device sleeps, every pipe asks for its doorbell, and
 * the kernel reports those that ring. A pipe that is used is <em>warm</em> until the next sleep,
 * and costs no system call.
 */
final class ShmSwitchboard implements Switchboard, Watcher {
  private static final long MILLISECOND = 1_000_000;

  /** How often a device with warm pipes asks the kernel about the rest. */
  private static final long KERNEL_INTERVAL_NANOS = 20_000;

  /** How often the warm pipes are reviewed, and one that found a full backlog dials again. */
  private static final long ROUND_NANOS = 10 * MILLISECOND;

  private final InetAddress address;
  private final BulkBudget bulkBudget;

  @SuppressWarnings("MustBeClosedChecker") // Closed with this object.
  private final Arena arena = Arena.ofShared();

  private final Libc libc = new Libc(arena);
  private final Epoll epoll;
  private final int boardFile;
  private final Board board;
  private final Meeting meeting;
  private final WarmPipes warm;
  private final Set<ShmPipe> dialing = new LinkedHashSet<>();
  private final Consumer<Channel> onReadable = this::readable;

  /** The current selection's action is a field, so that a selection allocates nothing. */
  private Consumer<Object> onReady = _ -> {};

  private long nextKernelNanos;
  private long nextRoundNanos;

  ShmSwitchboard(InetAddress address, BulkBudget bulkBudget) throws IOException {
    this.address = address;
    this.bulkBudget = bulkBudget;
    Deque<Runnable> undo = new ArrayDeque<>(List.<Runnable>of(arena::close));
    try {
      int file = Board.createFile(libc);
      undo.push(() -> libc.close(file));
      boardFile = file;
      board = Board.map(libc, file);
      undo.push(board::unmap);
      epoll = new Epoll(libc, arena);
      undo.clear();
    } finally {
      undo.forEach(Runnable::run);
    }
    meeting = new Meeting(libc, boardFile);
    warm = new WarmPipes(board, epoll);
  }

  @Override
  public String name() {
    return ShmMedium.NAME;
  }

  @Override
  public InetAddress address() {
    return address;
  }

  @Override
  public Pipe dial(InetSocketAddress remote) throws IOException {
    return ShmPipe.dial(this, remote);
  }

  @Override
  public Listener listen(InetSocketAddress local, int backlog) throws IOException {
    return ShmListener.open(this, local, backlog);
  }

  @Override
  public Pipe adopt(LoosePipe pipe) {
    return ShmPipe.adopted(this, (LooseRings) pipe);
  }

  @Override
  public void poll(long nowNanos, Consumer<Object> action) throws IOException {
    if (nowNanos >= nextKernelNanos || warm.isEmpty()) {
      nextKernelNanos = nowNanos + KERNEL_INTERVAL_NANOS;
      askKernel(0, action);
      if (nowNanos >= nextRoundNanos) {
        nextRoundNanos = nowNanos + ROUND_NANOS;
        warm.review();
        reportDialing(action);
      }
    }
    warm.report(action);
  }

  @Override
  public void select(long timeoutNanos, Consumer<Object> action) throws IOException {
    long nanos = patience(timeoutNanos);
    boolean sleeps = nanos > 0 && warm.coolAll();
    askKernel(
        sleeps ? (int) Math.min(Math.ceilDiv(nanos, MILLISECOND), Integer.MAX_VALUE) : 0, action);
    if (sleeps) {
      reportDialing(action);
    }
    warm.report(action);
  }

  @Override
  public boolean reaches(InetAddress peer) {
    try {
      return Names.isLocal(peer);
    } catch (SocketException _) {
      // The connect will meet it again, and report it.
      return true;
    }
  }

  @Override
  public boolean borrowsPorts() {
    return true;
  }

  @Override
  public boolean follow(@Nullable Watcher watcher, Runnable wake) {
    if (watcher != null) {
      watcher.watch(epoll.descriptor());
    }
    return watcher != null;
  }

  @Override
  public long lieDown(long timeoutNanos, Consumer<Object> action) {
    // What the kernel has to say ends the other device's wait at once.
    nextKernelNanos = 0;
    return warm.coolAll() ? patience(timeoutNanos) : 0;
  }

  private long patience(long timeoutNanos) {
    return dialing.isEmpty() ? timeoutNanos : Math.min(timeoutNanos, ROUND_NANOS);
  }

  @Override
  public boolean isReadable(int descriptor) {
    return epoll.isReadable(descriptor);
  }

  @Override
  public void watch(int descriptor) {
    try {
      epoll.watch(descriptor);
    } catch (IOException e) {
      throw new TransportException(
          TransportException.Reason.NO_RESOURCES, String.valueOf(e.getMessage()), e);
    }
  }

  @Override
  public void wakeUp() {
    epoll.wakeUp();
  }

  @Override
  public List<Object> owners() {
    return Stream.concat(epoll.channels().stream(), dialing.stream()).map(Channel::owner).toList();
  }

  @Override
  public MemorySegment allocate(int bytes) {
    return arena.allocate(bytes, Ring.LINE_BYTES);
  }

  @Override
  public void close() {
    epoll.close();
    board.unmap();
    libc.close(boardFile);
    arena.close();
  }

  Libc libc() {
    return libc;
  }

  Epoll epoll() {
    return epoll;
  }

  Meeting meeting() {
    return meeting;
  }

  BulkBudget bulkBudget() {
    return bulkBudget;
  }

  /** Returns the pipes that are not connected yet, of which the kernel says nothing. */
  Set<ShmPipe> dialing() {
    return dialing;
  }

  WarmPipes warm() {
    return warm;
  }

  void forget(ShmPipe pipe) {
    epoll.remove(pipe);
    dialing.remove(pipe);
    warm.remove(pipe);
  }

  private void askKernel(int millis, Consumer<Object> action) throws IOException {
    onReady = action;
    epoll.select(millis, onReadable);
  }

  private void readable(Channel channel) {
    switch (channel) {
      case ShmPipe pipe -> pipe.onReadable();
      case ShmListener listener -> onReady.accept(listener.owner());
    }
  }

  private void reportDialing(Consumer<Object> action) {
    if (!dialing.isEmpty()) {
      dialing.forEach(pipe -> action.accept(pipe.owner()));
    }
  }
}
