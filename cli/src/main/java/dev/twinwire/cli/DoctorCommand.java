package dev.twinwire.cli;

import dev.twinwire.properties.PropertySuite;
import dev.twinwire.scenarios.conformance.Conformance;
import dev.twinwire.scenarios.conformance.Subject;
import dev.twinwire.scenarios.harness.Runner;
import dev.twinwire.scenarios.harness.Venue;
import dev.twinwire.scenarios.named.Catalog;
import dev.twinwire.sim.Profile;
import dev.twinwire.spi.BackendProvider;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code twinwire doctor}. */
@Command(
    name = "doctor",
    description = {
      "Show this host's devices, ports and limits, and how to fix what is missing.",
      "It only reports, and exits 0, unless --backend names one that is unavailable, or a check for --report fails."
    },
    footer = {
      "%nFor verbs, doctor checks native access, libibverbs and librdmacm, the devices and "
          + "the memlock limit. It then has a worker with default settings send a message to "
          + "itself, which shows whether that limit is enough.",
      "%nJSON keys: devices (the RDMA ports, or those of --backend) and backends (the "
          + "findings).",
      "%nThe --report file adds version, system, complete, and the JSON of conformance, "
          + "scenarios and properties, each run with seed 1. It includes the host's IP addresses "
          + "and kernel version. It is rewritten after every case, so a run that hangs still "
          + "leaves a file, with complete false."
    })
final class DoctorCommand implements Callable<Integer> {
  private static final String RDMA = "verbs";
  private static final long SEED = 1;

  @Option(
      names = "--backend",
      paramLabel = "NAME",
      description = "Examine only sim, verbs, tcp or shm (default: all).")
  private @Nullable String backend;

  @Option(names = "--address", paramLabel = "IP", description = "Try the device with this address.")
  private @Nullable InetAddress address;

  @Option(
      names = "--report",
      paramLabel = "FILE",
      description =
          "Also run conformance, scenarios and properties on the best backend that works, which takes minutes, and write all results to this JSON file.")
  private @Nullable Path report;

  @Mixin private Output output = new Output();

  @Override
  public Integer call() {
    if (report != null) {
      Destinations.requireFile(report);
    }
    List<BackendProvider> providers =
        backend == null ? BackendOptions.providers() : List.of(BackendOptions.provider(backend));
    List<Diagnosis> all = providers.stream().map(each -> Diagnosis.of(each, address)).toList();
    all.forEach(diagnosis -> diagnosis.lines().forEach(output::text));
    boolean held = report == null || writeReport(report, all);
    output.json(toJson(all));
    String problem = backend == null ? null : all.getFirst().problem();
    if (problem != null) {
      throw new CommandFailure(Exit.UNAVAILABLE, problem);
    }
    return held ? Exit.OK : Exit.FAILED;
  }

  private boolean writeReport(Path file, List<Diagnosis> all) {
    HostReport written = new HostReport(file, toJson(all), output::text);
    all.stream()
        .filter(each -> each.problem() == null)
        .findFirst()
        .ifPresent(best -> runSuites(written, best.backend()));
    return written.finish();
  }

  private void runSuites(HostReport into, String name) {
    boolean simulated = name.equals(BackendOptions.SIM);
    BackendProvider provider = BackendOptions.provider(name);
    Supplier<Subject> subject =
        () ->
            simulated
                ? Subject.simulated(Profile.strict(), SEED)
                : Subject.real(provider.create(), address);
    Venue venue =
        simulated ? Venue.simulated(Profile.strict().name(), SEED) : Venue.real(provider, address);
    String options =
        " --seed "
            + SEED
            + " --backend "
            + name
            + (simulated
                ? " --profile strict"
                : address == null ? "" : " --address " + address.getHostAddress());
    into.add(
        "conformance", progress -> Conformance.run(subject.get(), Conformance.cases(), progress));
    into.add(
        "scenarios",
        progress -> new Runner(venue, Runner.Options.DEFAULT).run(Catalog.all(), progress));
    into.add(
        "properties",
        progress ->
            new PropertySuite(
                    subject.get(),
                    SEED,
                    OptionalInt.empty(),
                    each -> "scripts/properties " + each + options)
                .run(PropertySuite.entries(), progress));
  }

  /** {@code devices} holds RDMA ports alone, unless another backend was asked for. */
  private Map<String, Object> toJson(List<Diagnosis> all) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put(
        "devices",
        all.stream()
            .filter(each -> backend != null || each.backend().equals(RDMA))
            .flatMap(each -> each.ports().stream().map(each::toJson))
            .toList());
    json.put("backends", all.stream().map(Diagnosis::toJson).toList());
    return json;
  }
}
