package dev.twinwire.tcp;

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
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One selector, and the sockets that are registered with it. */
final class SocketSwitchboard implements Switchboard {
  private static final long MILLISECOND = 1_000_000;
  private static final int CACHE_LINE_BYTES = 64;

  private final String name;
  private final InetAddress address;
  private final Dialer dialer;
  private final Selector selector = Selector.open();

  @SuppressWarnings("MustBeClosedChecker") // Closed with this object.
  private final Arena arena = Arena.ofShared();

  /** The current selection's action is a field, so that a selection allocates nothing. */
  private Consumer<Object> onReady = _ -> {};

  private final Consumer<SelectionKey> onSelected = this::selected;

  SocketSwitchboard(String name, InetAddress address, Dialer dialer) throws IOException {
    this.name = name;
    this.address = address;
    this.dialer = dialer;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public InetAddress address() {
    return address;
  }

  @Override
  public Pipe dial(InetSocketAddress remote) throws IOException {
    return new SocketPipe(selector, dialer.dial(address, remote));
  }

  @Override
  public Listener listen(InetSocketAddress local, int backlog) throws IOException {
    return new SocketListener(selector, local, backlog);
  }

  @Override
  public Pipe adopt(LoosePipe pipe) throws IOException {
    SocketChannel channel = ((SocketPipe.Loose) pipe).channel();
    if (channel.keyFor(selector) != null) {
      // A socket that comes back must have left this selector first, which takes a selection.
      selector.selectNow(_ -> {});
    }
    return new SocketPipe(selector, channel);
  }

  @Override
  public void select(long timeoutNanos, Consumer<Object> action) throws IOException {
    onReady = action;
    if (timeoutNanos == 0) {
      selector.selectNow(onSelected);
    } else {
      selector.select(onSelected, Math.ceilDiv(timeoutNanos, MILLISECOND));
    }
  }

  @Override
  public boolean follow(@Nullable Watcher watcher, Runnable wake) throws IOException {
    if (watcher == null) {
      return false;
    }
    OptionalInt descriptor = SelectorDescriptor.find(selector, watcher);
    descriptor.ifPresent(watcher::watch);
    return descriptor.isPresent();
  }

  private void selected(SelectionKey key) {
    onReady.accept(key.attachment());
  }

  @Override
  public void wakeUp() {
    selector.wakeup();
  }

  @Override
  public List<Object> owners() {
    return selector.keys().stream().map(SelectionKey::attachment).toList();
  }

  @Override
  public MemorySegment allocate(int bytes) {
    return arena.allocate(bytes, CACHE_LINE_BYTES);
  }

  @Override
  public void close() {
    Sockets.close(selector);
    arena.close();
  }
}
