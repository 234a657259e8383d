package dev.twinwire.shm;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.twinwire.shm.Libc.Function;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.net.BindException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A non-blocking Unix stream socket with an abstract name. The JDK's can neither have such a name
 * nor pass a descriptor.
 */
final class UnixSocket {
  /** What was received in one go, and the descriptors that came with it. */
  record Parcel(String text, List<Integer> files) {}

  /** A connection, and the name of its other end. */
  record Accepted(UnixSocket socket, String name) {}

  static final int DATA_BYTES = 256;

  private static final short AF_UNIX = 1;
  private static final int SOCK_STREAM = 1;
  private static final int SOL_SOCKET = 1;
  private static final int SO_PEERCRED = 17;
  private static final int SCM_RIGHTS = 1;
  private static final int SHUT_WR = 1;
  private static final int MSG_NOSIGNAL = 0x4000;
  private static final int MSG_CMSG_CLOEXEC = 0x40000000;

  /** A {@code sockaddr_un} is the family, a zero that makes it abstract, and the name. */
  private static final int NAME = 3;

  private static final int ADDRESS_BYTES = 110;

  /** Where in the scratch memory the parts of a call lie. A {@code msghdr} starts at 0. */
  private static final int CONTROL_LENGTH = 40;

  private static final int VECTOR = 56;
  private static final int CONTROL = 72;
  private static final int CONTROL_HEADER_BYTES = 16;
  private static final int MOST_FILES = 2;
  private static final int LENGTH = 112;
  private static final int DATA = 128;

  private Libc libc;
  private MemorySegment scratch;
  private final int descriptor;

  private UnixSocket(Libc libc, int descriptor) {
    this.libc = libc;
    this.scratch = libc.scratch();
    this.descriptor = descriptor;
  }

  /** Opens a socket with this name, or throws a {@link BindException} if another has it. */
  static UnixSocket named(Libc libc, String name) throws IOException {
    int opened = libc.call(Function.SOCKET, AF_UNIX, SOCK_STREAM | Libc.NONBLOCK_CLOEXEC, 0, 0);
    UnixSocket socket = new UnixSocket(libc, libc.check(opened, "open a Unix socket"));
    int result = socket.callWithName(Function.BIND, name);
    if (result < 0) {
      socket.close();
      throw result == -Libc.EADDRINUSE
          ? new BindException("Address already in use")
          : libc.failure("name a Unix socket", -result);
    }
    return socket;
  }

  void moveTo(Libc next) {
    libc = next;
    scratch = next.scratch();
  }

  int descriptor() {
    return descriptor;
  }

  void listen(int backlog) throws IOException {
    libc.check(libc.call(Function.LISTEN, descriptor, backlog, 0, 0), "listen");
  }

  /** Returns 0 or the negated error. It can be repeated after an error. */
  int connect(String name) {
    return callWithName(Function.CONNECT, name);
  }

  /** Returns the oldest connection that waits, or null. */
  @Nullable Accepted accept() throws IOException {
    scratch.set(JAVA_INT, LENGTH, ADDRESS_BYTES);
    int result = libc.call(Function.ACCEPT4, descriptor, at(0), at(LENGTH), Libc.NONBLOCK_CLOEXEC);
    if (result == -Libc.EAGAIN) {
      return null;
    }
    UnixSocket socket = new UnixSocket(libc, libc.check(result, "accept a connection"));
    int end = Math.clamp(scratch.get(JAVA_INT, LENGTH), NAME, ADDRESS_BYTES);
    return new Accepted(socket, text(NAME, end - NAME));
  }

  /** Returns whether the kernel vouches that the other end is this process's user. */
  boolean isSameUser() {
    scratch.set(JAVA_INT, LENGTH, 3 * Integer.BYTES);
    return libc.call(Function.GETSOCKOPT, descriptor, SOL_SOCKET, SO_PEERCRED, at(0), at(LENGTH))
            == 0
        && scratch.get(JAVA_INT, Integer.BYTES) == libc.call(Function.GETEUID, 0, 0, 0, 0);
  }

  /** Sends one zero byte, and returns whether it left. */
  boolean ring() {
    scratch.set(JAVA_BYTE, DATA, (byte) 0);
    return Libc.callQuietly(Function.SEND, descriptor, at(DATA), 1, MSG_NOSIGNAL) == 1;
  }

  /** Takes the peer's rings, and returns false at the stream's end. */
  boolean drain() {
    int count = Libc.callQuietly(Function.RECV, descriptor, at(DATA), DATA_BYTES, 0);
    if (count < 0) {
      // Once more, to learn why.
      count = libc.call(Function.RECV, descriptor, at(DATA), DATA_BYTES, 0);
    }
    return count > 0 || count == -Libc.EAGAIN;
  }

  /** Sends a short text with up to two descriptors. Returns its length, or the negated error. */
  int send(String text, int... files) {
    int length = Math.min(text.length(), DATA_BYTES);
    describeMessage(length, files.length);
    MemorySegment.copy(text.getBytes(ISO_8859_1), 0, scratch, JAVA_BYTE, DATA, length);
    scratch.set(JAVA_LONG, CONTROL, scratch.get(JAVA_LONG, CONTROL_LENGTH));
    scratch.set(JAVA_INT, CONTROL + 8, SOL_SOCKET);
    scratch.set(JAVA_INT, CONTROL + 12, SCM_RIGHTS);
    MemorySegment.copy(files, 0, scratch, JAVA_INT, CONTROL + CONTROL_HEADER_BYTES, files.length);
    return libc.call(Function.SENDMSG, descriptor, at(0), MSG_NOSIGNAL, 0);
  }

  /** Returns null if nothing has come yet, and an empty text at the stream's end. */
  @Nullable Parcel receive(int length) {
    // The kernel closes the descriptors that there is no room for.
    describeMessage(length, MOST_FILES);
    int count = libc.call(Function.RECVMSG, descriptor, at(0), MSG_CMSG_CLOEXEC, 0);
    if (count <= 0) {
      return count == -Libc.EAGAIN ? null : new Parcel("", List.of());
    }
    List<Integer> files = new ArrayList<>();
    if (scratch.get(JAVA_INT, CONTROL + 12) == SCM_RIGHTS) {
      long end = CONTROL + scratch.get(JAVA_LONG, CONTROL);
      for (long at = CONTROL + CONTROL_HEADER_BYTES; at < end; at += Integer.BYTES) {
        files.add(scratch.get(JAVA_INT, at));
      }
    }
    return new Parcel(text(DATA, count), files);
  }

  void shutDownOutput() {
    libc.call(Function.SHUTDOWN, descriptor, SHUT_WR, 0, 0);
  }

  void close() {
    libc.close(descriptor);
  }

  private int callWithName(Function function, String name) {
    scratch.set(JAVA_SHORT, 0, AF_UNIX);
    scratch.set(JAVA_BYTE, NAME - 1, (byte) 0);
    scratch.setString(NAME, name);
    return libc.call(function, descriptor, at(0), NAME + name.length(), 0);
  }

  private void describeMessage(int dataBytes, int files) {
    scratch.asSlice(0, DATA).fill((byte) 0);
    scratch.set(JAVA_LONG, 16, at(VECTOR));
    scratch.set(JAVA_LONG, 24, 1);
    if (files > 0) {
      scratch.set(JAVA_LONG, 32, at(CONTROL));
      scratch.set(JAVA_LONG, CONTROL_LENGTH, CONTROL_HEADER_BYTES + (long) files * Integer.BYTES);
    }
    scratch.set(JAVA_LONG, VECTOR, at(DATA));
    scratch.set(JAVA_LONG, VECTOR + 8, dataBytes);
  }

  private String text(int offset, int length) {
    return new String(scratch.asSlice(offset, length).toArray(JAVA_BYTE), ISO_8859_1);
  }

  private long at(int offset) {
    return scratch.address() + offset;
  }
}
