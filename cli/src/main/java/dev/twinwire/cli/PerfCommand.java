package dev.twinwire.cli;

import static dev.twinwire.cli.CommandFailure.require;

import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.cli.perf.BothEnds;
import dev.twinwire.cli.perf.CallClient;
import dev.twinwire.cli.perf.CallServer;
import dev.twinwire.cli.perf.Client;
import dev.twinwire.cli.perf.Figures;
import dev.twinwire.cli.perf.Pace;
import dev.twinwire.cli.perf.Plan;
import dev.twinwire.cli.perf.Schedule;
import dev.twinwire.cli.perf.Server;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code twinwire perf}. */
@Command(
    name = "perf",
    description = {
      "Measure tagged messages: one send and one matched receive each, until the receiver has all.",
      "Or measure calls: gets from a store, through shared workers.",
      "Between two hosts, run one end with --listen; the end with --connect decides what is measured."
    },
    footer = {
      "%nperf uses the public API with default settings. Without --listen or --connect, "
          + "both ends run in this process. With tcp between hosts, give the listener its "
          + "--address. On sim, times are virtual and say nothing about speed.",
      "%nlatency is half of a round trip. rate and bandwidth take their percentiles from a "
          + "short ping-pong after the stream. Both ends print the result.",
      "%nJSON keys: test, backend, clock, size, memory, window, verified, iterations, "
          + "seconds, warmup_seconds, min_us, p50_us, p90_us, p99_us, p999_us, max_us, "
          + "messages_per_s, mib_per_s, heap_bytes, heap_bytes_per_op and work_requests. call "
          + "adds callers, form and calls_per_s.",
      "%nThe _us keys are one way. For call they are half a call, although the text shows "
          + "whole calls. heap_bytes_per_op is what both ends allocated for one send and its "
          + "receive. work_requests counts those that the connecting end posted."
    })
final class PerfCommand implements Callable<Integer> {
  private static final long SIMULATED_ITERATIONS = 200;

  @Parameters(
      paramLabel = "TEST",
      description = "latency (ping-pong), rate or bandwidth (one-way streams), or call (gets).")
  private Plan.Test test = Plan.Test.LATENCY;

  @Option(
      names = "--size",
      paramLabel = "BYTES",
      converter = Converters.Size.class,
      description =
          "The length of a message or a reply, 0 to 1GiB (default: 8, for bandwidth 1MiB).")
  private @Nullable Long size;

  @Option(
      names = "--iterations",
      paramLabel = "N",
      description = "Round trips, messages or calls to time (default: as many as fit --time).")
  private @Nullable Long iterations;

  @Option(
      names = "--time",
      paramLabel = "TIME",
      description = "About how long to measure (default: 2s).")
  private @Nullable Duration time;

  @Option(
      names = "--warmup",
      paramLabel = "TIME",
      description =
          "The longest warm-up; it ends sooner when both JVMs stop compiling (default: 90s, on sim 0).")
  private @Nullable Duration warmUp;

  @Option(
      names = "--window",
      paramLabel = "N",
      description =
          "Sends, and receives, that a stream keeps outstanding (default: 32 MiB of them, 2 to 4096)."
              + " They share one buffer, except with --verify.")
  private @Nullable Integer window;

  @Option(
      names = "--callers",
      paramLabel = "N",
      description = "For call: the virtual threads that share the connection (default: 1).")
  private @Nullable Integer callers;

  @Option(
      names = "--form",
      paramLabel = "FORM",
      description =
          "For call: a lent or a blocking handler, with replies into the caller's memory; or kept bodies and replies (default: lent).")
  private Plan.@Nullable Form form;

  @Option(
      names = "--memory",
      paramLabel = "KIND",
      description = "pool, arena, direct or heap, at both ends (default: pool).")
  private Plan.Memory memory = Plan.Memory.POOL;

  @Option(names = "--verify", description = "Fill and check every byte, as part of the time.")
  private boolean verify;

  @Option(names = "--no-coalescing", description = "Give each message a work request of its own.")
  private boolean noCoalescing;

  @Option(
      names = "--sleep",
      description =
          "Sleep when idle, instead of polling. Polling needs a free core at each end, or it"
              + " measures the scheduler.")
  private boolean sleep;

  @Option(
      names = "--repeat",
      description = "Stay warm, and measure again for each line on standard input.")
  private boolean repeat;

  @Option(
      names = "--listen",
      arity = "0..1",
      fallbackValue = "7471",
      paramLabel = "PORT",
      converter = Converters.Port.class,
      description = "Serve one client (default port: ${FALLBACK-VALUE}; 0 takes any).")
  private @Nullable Integer listen;

  @Option(
      names = "--connect",
      paramLabel = "HOST:PORT",
      description = "Measure against this server.")
  private @Nullable InetSocketAddress connect;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description =
          "How long to keep trying while nobody listens there, and to wait for a silent peer, which gets at least 3s (default: 10s)."
              + " During a round, the peer gets 1s more for each MiB of the window.")
  private Duration timeout = Duration.ofSeconds(10);

  @Mixin private BackendOptions backend = new BackendOptions();
  @Mixin private Output output = new Output();

  @Override
  public Integer call() {
    checkOptions();
    Plan plan = plan();
    try (Twinwire context =
        backend.open(Settings.builder().address(backend.address()).coalescing(!noCoalescing))) {
      run(context, plan);
      return Exit.OK;
    }
  }

  private void run(Twinwire context, Plan plan) {
    if (listen != null) {
      print(
          test == Plan.Test.CALL
              ? CallServer.run(context, listen, this::announce)
              : new Server(context, timeout).run(listen, this::announce));
      return;
    }
    Pace pace = repeat ? Pace.forEachLine(System.in, this::print) : Pace.once(this::print);
    if (test == Plan.Test.CALL) {
      CallClient.run(context, connect, timeout, plan, schedule(), pace);
    } else if (connect == null) {
      BothEnds.run(context, plan, schedule(), pace);
    } else {
      Client.run(context, connect, timeout, plan, schedule(), pace);
    }
  }

  private void print(Figures figures) {
    new PerfReport(figures, backend).print(output);
  }

  private void announce(InetSocketAddress address) {
    output.notice("listening on " + Converters.HostAndPort.format(address));
  }

  private Plan plan() {
    long bytes = Objects.requireNonNullElse(size, test == Plan.Test.BANDWIDTH ? 1L << 20 : 8L);
    try {
      return new Plan(
          test,
          bytes,
          test == Plan.Test.CALL
              ? Objects.requireNonNullElse(callers, 1)
              : Objects.requireNonNullElse(window, Plan.defaultWindow(bytes)),
          memory,
          verify,
          sleep || backend.isSim(),
          Objects.requireNonNullElse(form, Plan.Form.LENT));
    } catch (IllegalArgumentException e) {
      throw CommandFailure.usage(String.valueOf(e.getMessage()));
    }
  }

  /** Virtual time owes nothing to the compiler, and a second of it can take minutes. */
  private Schedule schedule() {
    boolean sim = backend.isSim();
    return new Schedule(
        Objects.requireNonNullElse(warmUp, Duration.ofSeconds(sim ? 0 : 90)),
        Objects.requireNonNullElse(iterations, sim && time == null ? SIMULATED_ITERATIONS : 0),
        Objects.requireNonNullElse(time, Duration.ofSeconds(2)));
  }

  private void checkOptions() {
    require(listen == null || connect == null, "give --listen or --connect, not both");
    require(iterations == null || time == null, "give --iterations or --time, not both");
    require(
        !repeat || (listen == null && !backend.isSim()),
        "--repeat is for the measuring end, on verbs, tcp or shm");
    if (test == Plan.Test.CALL) {
      require(window == null, "call takes --callers, not --window");
      require(!sleep, "--sleep is not for call: shared workers sleep by themselves");
      require(
          callers == null || (callers > 0 && callers <= Plan.MAX_WINDOW),
          "--callers must be 1 to " + Plan.MAX_WINDOW);
    } else {
      require(callers == null && form == null, "--callers and --form are for call");
    }
    require(iterations == null || iterations > 0, "--iterations must be positive");
    require(time == null || time.isPositive(), "--time must be positive");
    require(
        !backend.isSim() || (listen == null && connect == null),
        "no other process can reach a simulated device; choose --backend verbs, tcp or shm");
  }
}
