package dev.twinwire.shm;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.twinwire.shm.Libc.Function;
import dev.twinwire.spi.internal.NativeWait;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Says which sockets are readable, and sleeps until one is. It allocates nothing to do so. */
final class Epoll {
  private static final int CLOEXEC = 0x80000;
  private static final int ADD = 1;
  private static final int DELETE = 2;
  private static final int MODIFY = 3;
  private static final int READABLE = 1;
  private static final int BATCH = 256;
  private static final int POLL_EVENTS = 4;
  private static final int POLL_RESULT = 6;

  /** An {@code epoll_event} is packed on x86-64 alone. */
  private static final int EVENT_DATA = "amd64".equals(System.getProperty("os.arch")) ? 4 : 8;

  private static final int EVENT_BYTES = EVENT_DATA + Long.BYTES;

  private final Libc libc;
  private final MemorySegment events;
  private final NativeWait wait = new NativeWait(this::collect, this::wakeUp);
  private final int descriptor;
  private final int wakeUps;
  private @Nullable Channel[] channels = new Channel[0];
  private int timeoutMillis;
  private boolean closed;

  Epoll(Libc libc, Arena arena) throws IOException {
    this.libc = libc;
    events = arena.allocate((long) BATCH * EVENT_BYTES, Long.BYTES);
    descriptor = libc.check(libc.call(Function.EPOLL_CREATE1, CLOEXEC, 0, 0, 0), "create an epoll");
    wakeUps = libc.call(Function.EVENTFD, 0, Libc.NONBLOCK_CLOEXEC, 0, 0);
    try {
      libc.check(wakeUps < 0 ? wakeUps : control(ADD, wakeUps, READABLE), "create an eventfd");
    } catch (IOException e) {
      close();
      throw e;
    }
  }

  void add(Channel channel) throws IOException {
    int socket = channel.socket.descriptor();
    libc.check(control(ADD, socket, READABLE), "watch a socket");
    if (socket >= channels.length) {
      channels = Arrays.copyOf(channels, 2 * socket + 1);
    }
    channels[socket] = channel;
  }

  int descriptor() {
    return descriptor;
  }

  /** Ends a wait for another's descriptor too. Nothing is reported of it. */
  void watch(int foreign) throws IOException {
    libc.check(control(ADD, foreign, READABLE), "watch a descriptor");
  }

  boolean isReadable(int foreign) {
    MemorySegment pollFd = libc.scratch();
    pollFd.set(JAVA_INT, 0, foreign);
    pollFd.set(JAVA_SHORT, POLL_EVENTS, (short) READABLE);
    return Libc.callQuietly(Function.POLL, pollFd.address(), 1, 0, 0) == 1
        && pollFd.get(JAVA_SHORT, POLL_RESULT) == READABLE;
  }

  /** Stops or resumes the reports of a listener. */
  void mute(Channel channel, boolean muted) {
    control(MODIFY, channel.socket.descriptor(), muted ? 0 : READABLE);
  }

  /** A close would not do: a child process may hold the socket for a moment. */
  void remove(Channel channel) {
    int socket = channel.socket.descriptor();
    if (channel(socket) != null) {
      channels[socket] = null;
      control(DELETE, socket, 0);
    }
  }

  @Nullable Channel channel(int socket) {
    return socket < channels.length ? channels[socket] : null;
  }

  List<Channel> channels() {
    return Arrays.stream(channels).filter(Objects::nonNull).toList();
  }

  /** Hands over the readable channels, after waiting up to this long for one. */
  void select(int millis, Consumer<Channel> onReadable) throws IOException {
    timeoutMillis = millis;
    int count = millis == 0 ? collect() : wait.run();
    if (count < 0) {
      // A signal has ended the wait, unless a call that does not wait fails too.
      count = libc.call(Function.EPOLL_WAIT, descriptor, events.address(), BATCH, 0);
      libc.check(count, "wait for the sockets");
    }
    for (int i = 0; i < count; i++) {
      int ready = events.get(JAVA_INT, (long) i * EVENT_BYTES + EVENT_DATA);
      if (ready == wakeUps) {
        Libc.callQuietly(Function.EVENTFD_READ, wakeUps, libc.scratch().address(), 0, 0);
      } else if (channel(ready) != null) {
        onReadable.accept(Objects.requireNonNull(channel(ready)));
      }
    }
  }

  /** The lock keeps a late call from writing to a file that has reused the number. */
  synchronized void wakeUp() {
    if (!closed) {
      Libc.callQuietly(Function.EVENTFD_WRITE, wakeUps, 1, 0, 0);
    }
  }

  synchronized void close() {
    closed = true;
    libc.close(descriptor);
    if (wakeUps >= 0) {
      libc.close(wakeUps);
    }
  }

  private int collect() {
    return Libc.callQuietly(
        Function.EPOLL_WAIT, descriptor, events.address(), BATCH, timeoutMillis);
  }

  private int control(int operation, int target, int wanted) {
    MemorySegment event = libc.scratch();
    event.set(JAVA_INT, 0, wanted);
    event.set(JAVA_INT, EVENT_DATA, target);
    return libc.call(Function.EPOLL_CTL, descriptor, operation, target, event.address());
  }
}
