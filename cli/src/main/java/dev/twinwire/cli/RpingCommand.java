package dev.twinwire.cli;

import static dev.twinwire.cli.CommandFailure.require;

import dev.twinwire.scenarios.interop.Rping;
import dev.twinwire.scenarios.interop.RpingException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code twinwire rping}. */
@Command(
    name = "rping",
    description = {
      "Be the client or the server of rdma-core's rping, and check every byte.",
      "The other end runs 'rping -s -V -S SIZE' or 'rping -c -V -a ADDRESS -C COUNT'."
    })
final class RpingCommand implements Callable<Integer> {
  private static final int DEFAULT_COUNT = 10;

  @Option(
      names = "--listen",
      arity = "0..1",
      fallbackValue = "7174",
      paramLabel = "PORT",
      converter = Converters.Port.class,
      description = "Serve one client (default port: ${FALLBACK-VALUE}, as for rping).")
  private @Nullable Integer listen;

  @Option(names = "--connect", paramLabel = "HOST:PORT", description = "Ping this server.")
  private @Nullable InetSocketAddress connect;

  @Option(
      names = "--count",
      paramLabel = "N",
      description = "Pings to make (default: " + DEFAULT_COUNT + "), or to expect (default: any).")
  private @Nullable Long count;

  @Option(
      names = "--size",
      paramLabel = "BYTES",
      converter = Converters.Size.class,
      description =
          "The size of the client's pings, which rping's server must be given too (default: ${DEFAULT-VALUE}).")
  private long size = 64;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "How long to wait for the peer at any step (default: 60s).")
  private Duration timeout = Duration.ofMinutes(1);

  @Mixin private BackendOptions backend = new BackendOptions("verbs");
  @Mixin private Output output = new Output();

  @Override
  public Integer call() {
    checkOptions();
    Rping rping = new Rping(backend.create(), backend.address(), timeout);
    try {
      long pings =
          connect != null ? ping(rping, connect) : serve(rping, Objects.requireNonNull(listen));
      output.text(pings + " pings, all data verified");
      output.json(Map.of("pings", pings));
      return Exit.OK;
    } catch (RpingException e) {
      throw new CommandFailure(Exit.FAILED, String.valueOf(e.getMessage()));
    }
  }

  private void checkOptions() {
    require((listen == null) != (connect == null), "give either --listen or --connect HOST:PORT");
    require(count == null || count > 0, "--count must be positive");
    require(
        size >= Rping.MIN_BYTES && size <= Rping.MAX_BYTES,
        "--size must be " + Rping.MIN_BYTES + " to " + Rping.MAX_BYTES);
    require(timeout.isPositive(), "--timeout must be positive");
    require(!backend.isSim(), "no other process can reach a simulated device; choose verbs or tcp");
  }

  private long ping(Rping rping, InetSocketAddress server) {
    long pings = count == null ? DEFAULT_COUNT : count;
    rping.ping(server, pings, (int) size);
    return pings;
  }

  private long serve(Rping rping, int port) {
    long pings =
        rping.serve(
            port,
            address -> output.notice("listening on " + Converters.HostAndPort.format(address)));
    if (count == null ? pings == 0 : pings != count) {
      throw new CommandFailure(Exit.FAILED, "the client hung up after " + pings + " pings");
    }
    return pings;
  }
}
