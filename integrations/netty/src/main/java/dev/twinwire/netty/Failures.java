package dev.twinwire.netty;

import dev.twinwire.Status;
import dev.twinwire.spi.TransportException;
import io.netty.channel.ConnectTimeoutException;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.nio.channels.UnresolvedAddressException;
import java.nio.channels.UnsupportedAddressTypeException;

/**
 * The exceptions that a program written for sockets expects. Each message begins with a socket's
 * words, which handlers such as {@code SslHandler} look for, and goes on with Twinwire's reason.
 */
final class Failures {
  private Failures() {}

  static IOException ofStream(Status status, String detail) {
    String words = Status.PEER_CLOSED.equals(status) ? "Broken pipe" : "Connection reset";
    return new SocketException(words + " (" + reason(status, detail) + ")");
  }

  static IOException ofLoopEnd() {
    return new SocketException("Connection closed (the event loop that carried it has shut down)");
  }

  static IOException ofConnect(Status status, String detail, InetSocketAddress peer) {
    String rest = peer + " (" + reason(status, detail) + ")";
    return Status.TIMED_OUT.equals(status)
        ? new ConnectTimeoutException("connection timed out: " + rest)
        : new ConnectException("Connection refused: " + rest);
  }

  static IOException ofConnect(RuntimeException cause, InetSocketAddress peer) {
    IOException failure =
        new ConnectException("cannot connect to " + peer + ": " + cause.getMessage());
    failure.initCause(cause);
    return failure;
  }

  static IOException ofBind(RuntimeException cause, InetSocketAddress local) {
    String words =
        cause instanceof TransportException refusal
                && refusal.reason() == TransportException.Reason.ADDRESS_IN_USE
            ? "Address already in use"
            : "Cannot assign requested address";
    IOException failure = new BindException(words + ": " + local + " (" + cause.getMessage() + ")");
    failure.initCause(cause);
    return failure;
  }

  /** Returns the address, or throws what a socket would. */
  static InetSocketAddress checked(SocketAddress address) {
    if (!(address instanceof InetSocketAddress inet)) {
      throw new UnsupportedAddressTypeException();
    }
    if (inet.isUnresolved()) {
      throw new UnresolvedAddressException();
    }
    return inet;
  }

  private static String reason(Status status, String detail) {
    return detail.isEmpty() ? status.name() : status.name() + ": " + detail;
  }
}
