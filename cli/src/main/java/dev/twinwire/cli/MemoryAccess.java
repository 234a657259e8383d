package dev.twinwire.cli;

import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.Worker;
import dev.twinwire.memory.MemoryClient;
import dev.twinwire.memory.MemoryException;
import dev.twinwire.memory.MemoryException.Reason;
import dev.twinwire.memory.Space;
import dev.twinwire.memory.Transaction;
import java.io.IOException;
import java.io.PrintWriter;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The mixin that says which space of which server a command works on, and gets it there. */
final class MemoryAccess {
  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

  /** A command that has just ended may not yet have been missed, which is worth no message. */
  private static final long QUIET_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** What a command does with its client. */
  @FunctionalInterface
  interface Job {
    void run(MemoryClient client, Interruption interruption) throws IOException;
  }

  @Spec(Spec.Target.MIXEE)
  @SuppressWarnings("NullAway.Init") // Set by picocli.
  private CommandSpec command;

  @Option(
      names = "--connect",
      paramLabel = "HOST:PORT",
      description =
          "The server (default: port " + MemoryCommand.DEFAULT_PORT + " of the local address).")
  private @Nullable InetSocketAddress server;

  @Option(
      names = "--space",
      paramLabel = "NAME",
      converter = MemoryCommand.Name.class,
      description = "The space (default: ${DEFAULT-VALUE}).")
  private String space = "default";

  @Option(
      names = "--take-over",
      description = "Cut off a client that has the space open, instead of waiting for it.")
  private boolean takeOver;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "How long to wait for an answer, or for the space (default: 30s).")
  private Duration timeout = Duration.ofSeconds(30);

  @Mixin private BackendOptions backend = new BackendOptions("tcp");

  String space() {
    return space;
  }

  int run(Job job) throws IOException {
    try (Interruption interruption = Interruption.watch()) {
      return run(job, interruption);
    }
  }

  private int run(Job job, Interruption interruption) throws IOException {
    try (Twinwire twinwire = open()) {
      job.run(client(twinwire), interruption);
      return Exit.OK;
    } catch (CancellationException _) {
      tell("interrupted");
      return Interruption.STATUS;
    } catch (MemoryException e) {
      throw failure(e);
    }
  }

  /** Returns the server's capacity, if it tells. */
  OptionalLong capacityBytes() throws IOException {
    try (Twinwire twinwire = open()) {
      return client(twinwire).capacityBytes();
    } catch (MemoryException e) {
      throw failure(e);
    }
  }

  /** Recovers the space once nobody else has it, so that commands which overlap take turns. */
  Space recover(MemoryClient client, Interruption interruption) {
    long start = System.nanoTime();
    boolean told = false;
    while (true) {
      try {
        return client.recover(space);
      } catch (MemoryException e) {
        long waited = System.nanoTime() - start;
        if (e.reason() != Reason.IN_USE || waited > timeout.toNanos()) {
          throw e;
        }
        if (!told && waited > QUIET_WAIT_NANOS) {
          tell("waiting: " + e.getMessage());
          told = true;
        }
      }
      LockSupport.parkNanos(RETRY_NANOS);
      interruption.check();
    }
  }

  /** Commits, and if the answer is lost, finds out and finishes the job. */
  static void commit(Space space, Transaction transaction) {
    try {
      transaction.commit();
    } catch (MemoryException doubt) {
      if (doubt.reason() != Reason.IN_DOUBT) {
        throw doubt;
      }
      try {
        space.reconnect();
      } catch (MemoryException e) {
        doubt.addSuppressed(e);
        throw doubt;
      }
      if (transaction.state() == Transaction.State.OPEN) {
        transaction.commit();
      }
    }
  }

  private void tell(String line) {
    PrintWriter err = command.commandLine().getErr();
    err.println(Text.printable(line));
    err.flush();
  }

  private Twinwire open() throws IOException {
    CommandFailure.require(
        timeout.isPositive() && timeout.toDays() < 365, "--timeout must be above 0 and below 365d");
    // No arena is closed under a transfer here, so reads may land in one directly.
    return MemoryCommand.open(
        backend, Settings.builder().address(localAddress()).zeroCopyReceives(true));
  }

  private MemoryClient client(Twinwire twinwire) {
    return MemoryClient.builder(twinwire, server != null ? server : defaultServer(twinwire))
        .lazy(true)
        .takeOver(takeOver)
        .timeout(timeout)
        .build();
  }

  private static InetSocketAddress defaultServer(Twinwire twinwire) {
    try (Worker worker = twinwire.newWorker()) {
      return new InetSocketAddress(worker.address(), MemoryCommand.DEFAULT_PORT);
    }
  }

  /** Over TCP, takes the address that the routing table has for the server. No packet is sent. */
  private @Nullable InetAddress localAddress() throws IOException {
    if (backend.address() != null || server == null || !backend.name().equals("tcp")) {
      return backend.address();
    }
    try (DatagramSocket route = new DatagramSocket()) {
      route.connect(server);
      return route.getLocalAddress();
    }
  }

  private static CommandFailure failure(MemoryException cause) {
    return new CommandFailure(status(cause), Text.printable(cause.getMessage() + remedy(cause)));
  }

  private static int status(MemoryException failure) {
    return switch (failure.reason()) {
      case DUPLICATE_TAG, UNKNOWN_TAG, SIZE_MISMATCH, NO_SUCH_SPACE -> Exit.USAGE;
      default -> Exit.FAILED;
    };
  }

  private static String remedy(MemoryException failure) {
    return switch (failure.reason()) {
      case DUPLICATE_TAG -> "; give --replace to replace it";
      case IN_USE -> "; give --take-over to cut it off";
      case DISCONNECTED -> "; is 'twinwire memory serve' running there?";
      default -> "";
    };
  }
}
