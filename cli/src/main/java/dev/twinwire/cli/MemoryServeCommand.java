package dev.twinwire.cli;

import com.sun.management.OperatingSystemMXBean;
import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.memory.MemoryServer;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs a memory server until it is told to stop. */
@Command(
    name = "serve",
    description = {
      "Lend this process's memory until Ctrl-C. What is stored ends with the process.",
      "Over tcp, other hosts reach it only with --address. Whoever can connect can use every space."
    },
    footer = {
      "%nThe server warns if the host cannot hold or pin the capacity. Ctrl-C disconnects "
          + "the clients and exits with 0.",
      "%nJSON keys: backend, address and capacity."
    })
final class MemoryServeCommand implements Callable<Integer> {
  /** What the worker may pin for itself and its connections. */
  private static final long WORKER_BYTES = 1L << 30;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      converter = Converters.Port.class,
      description = "0 takes any that is free (default: ${DEFAULT-VALUE}).")
  private int port = MemoryCommand.DEFAULT_PORT;

  @Option(
      names = "--capacity",
      paramLabel = "SIZE",
      converter = Converters.Size.class,
      description = "The most that it stores, such as 512m (default: 1g).")
  private long capacity = 1L << 30;

  @Mixin private BackendOptions backend = new BackendOptions("tcp");
  @Mixin private Output output = new Output();

  @Override
  public Integer call() {
    // Isolation keeps one client's keys away from the pool memory that holds another's requests.
    Settings.Builder settings =
        Settings.builder()
            .address(backend.address())
            .isolation(true)
            .pinLimitBytes(Math.min(capacity, Long.MAX_VALUE / 2) + WORKER_BYTES);
    try (Interruption interruption = Interruption.watch()) {
      try (Twinwire twinwire = MemoryCommand.open(backend, settings);
          MemoryServer server = start(twinwire)) {
        interruption.onSignal(server::close);
        announce(server, twinwire.host().pinLimitBytes());
        server.awaitStop();
      }
      output.text("stopped; what was stored is gone");
      interruption.exitWith(Exit.OK);
      return Exit.OK;
    }
  }

  private MemoryServer start(Twinwire twinwire) {
    try {
      return MemoryServer.start(twinwire, port, capacity);
    } catch (IllegalArgumentException e) {
      throw CommandFailure.usage(String.valueOf(e.getMessage()));
    }
  }

  private void announce(MemoryServer server, long pinLimit) {
    if (pinLimit < capacity) {
      output.notice(
          "warning: only %s can be pinned, and so be in use at once; see ulimit -l"
              .formatted(Text.bytes(pinLimit)));
    }
    long installed =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    if (installed < capacity) {
      output.notice(
          "warning: this host has only %s; beyond that the kernel may kill the server"
              .formatted(Text.bytes(installed)));
    }
    String address = Converters.HostAndPort.format(server.address());
    output.text(
        "serving %s over %s on %s".formatted(Text.bytes(capacity), backend.name(), address));
    output.json(
        new TreeMap<>(Map.of("backend", backend.name(), "address", address, "capacity", capacity)));
  }
}
