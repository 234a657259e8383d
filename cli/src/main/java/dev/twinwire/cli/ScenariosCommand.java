package dev.twinwire.cli;

import static dev.twinwire.cli.CommandFailure.require;

import dev.twinwire.scenarios.harness.Runner;
import dev.twinwire.scenarios.harness.Scenario;
import dev.twinwire.scenarios.harness.Venue;
import dev.twinwire.scenarios.named.Catalog;
import dev.twinwire.scenarios.named.Responder;
import dev.twinwire.scenarios.suite.CaseResult;
import dev.twinwire.scenarios.suite.SuiteResult;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs the named scenarios on this host, or checks the link to another. */
@Command(
    name = "scenarios",
    description = "Run the named scenarios, or check a link between two hosts.",
    footer = {
      "%nA scenario whose needs are not met is skipped, with the reason. If the backend's "
          + "best round trip takes over 150 us, scenarios use smaller counts and longer "
          + "time-outs. On a real backend, some scenarios start a second JVM and kill it with "
          + "SIGKILL.",
      "%n--listen answers anyone who can reach it, and exposes 1 MiB of scratch memory to "
          + "them. With tcp between hosts, give each end its --address.",
      "%nAfter a link check, each end prints how far its port's error counters rose. Read "
          + "both ends, because each counts only what it saw. The counters come from "
          + "/sys/class/infiniband/DEVICE/ports/N/hw_counters. Only those of rxe, mlx5, bnxt_re "
          + "and irdma are known, the last three from the drivers' sources alone.",
      "%nThe JSON keys are those of conformance. A link check adds counters, which is empty"
          + " for other drivers and for tcp."
    })
final class ScenariosCommand implements Callable<Integer> {
  private static final String DEFAULT_PROFILE = "strict";

  @Mixin private BackendOptions backend = new BackendOptions();
  @Mixin private SuiteOptions suite = new SuiteOptions();
  @Mixin private Output output = new Output();

  @Option(
      names = "--profile",
      paramLabel = "NAME",
      description = BackendOptions.PROFILES + " (default: " + DEFAULT_PROFILE + ").")
  private @Nullable String profile;

  @Option(
      names = "--iterations",
      paramLabel = "N",
      description = "The count for scenarios that repeat something (default: their own).")
  private @Nullable Integer iterations;

  @Option(names = "--all", description = "Include scenarios that take gigabytes of memory.")
  private boolean all;

  @Option(
      names = "--listen",
      paramLabel = "PORT",
      converter = Converters.Port.class,
      arity = "0..1",
      fallbackValue = "7471",
      description = "Answer one --connect from another host (default port: ${FALLBACK-VALUE}).")
  private @Nullable Integer listen;

  @Option(
      names = "--connect",
      paramLabel = "HOST:PORT",
      description = "Run the link scenarios against a host that runs --listen.")
  private @Nullable InetSocketAddress connect;

  @Override
  public Integer call() throws IOException {
    checkOptions();
    List<Scenario> chosen = choose();
    if (suite.wantsList()) {
      return suite.list(chosen, Scenario::name, Scenario::summary, output);
    }
    Venue venue = venue();
    Runner.Extent extent = all || suite.hasNames() ? Runner.Extent.EVERYTHING : Runner.Extent.USUAL;
    Runner.Options options =
        new Runner.Options(Objects.requireNonNullElse(iterations, 0), extent, connect);
    return suite.run(
        progress ->
            listen == null && connect == null
                ? new Runner(venue, options).run(chosen, progress)
                : checkLink(venue, options, chosen, progress),
        output);
  }

  private void checkOptions() {
    boolean linked = listen != null || connect != null;
    require(
        listen == null || connect == null, "give --listen on one host and --connect on the other");
    require(
        !linked || !backend.isSim() || suite.wantsList(),
        "the simulator has no link to another host; add --backend verbs or --backend tcp");
    require(
        listen == null || !suite.hasNames(), "the host that runs --connect chooses the scenarios");
    require(iterations == null || iterations > 0, "--iterations is at least 1, not " + iterations);
    require(profile == null || backend.isSim(), "--profile applies to --backend sim alone");
  }

  private List<Scenario> choose() {
    if (listen != null) {
      return List.of(Responder.serving(listen, this::announce));
    }
    return suite.select(connect == null ? Catalog.all() : Catalog.link(), Scenario::name);
  }

  private Venue venue() {
    InetAddress address = backend.address();
    if (!backend.isSim()) {
      return Venue.real(BackendOptions.provider(backend.name()), address);
    }
    try {
      return Venue.simulated(Objects.requireNonNullElse(profile, DEFAULT_PROFILE), suite.seed());
    } catch (IllegalArgumentException e) {
      throw CommandFailure.usage(String.valueOf(e.getMessage()));
    }
  }

  private SuiteResult checkLink(
      Venue venue, Runner.Options options, List<Scenario> chosen, Consumer<CaseResult> progress) {
    if (listen != null) {
      LinkProbe.requireFree(venue, listen);
    } else if (connect != null) {
      LinkProbe.requireListener(venue, backend.name(), connect);
    }
    Runner runner = new Runner(venue, options);
    LinkCounters counters = LinkCounters.of(backend.create(), backend.address());
    SuiteResult result = run(runner, chosen, progress);
    Map<String, Map<String, Long>> rises = counters.rises();
    rises.forEach((kind, each) -> output.text(LinkCounters.line(kind, each)));
    Map<String, Object> facts = new LinkedHashMap<>(result.facts());
    if (output.isJson()) {
      facts.put("counters", rises);
    }
    return new SuiteResult(result.suite(), result.backend(), facts, result.cases());
  }

  private SuiteResult run(Runner runner, List<Scenario> chosen, Consumer<CaseResult> progress) {
    if (connect == null) {
      return runner.run(chosen, progress);
    }
    AtomicLong failures = new AtomicLong();
    List<Scenario> withGoodbye = new ArrayList<>(chosen);
    withGoodbye.add(Responder.goodbye(failures::get));
    return runner.run(
        withGoodbye,
        progress.andThen(
            each -> failures.addAndGet(each.status() == CaseResult.Status.FAILED ? 1 : 0)));
  }

  private void announce(InetSocketAddress address) {
    String line = "listening on " + Converters.HostAndPort.format(address);
    if (output.isJson()) {
      output.notice(line);
    }
    output.text(line);
  }
}
