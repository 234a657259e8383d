package dev.twinwire.cli;

import dev.twinwire.spi.BackendProvider;
import java.net.InetAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code twinwire doctor}. */
@Command(
    name = "doctor",
    description = {
      "Show this host's devices, ports and limits, and how to fix what is missing.",
      "It only reports, and exits 0, unless --backend names one that is unavailable."
    })
final class DoctorCommand implements Callable<Integer> {
  private static final String RDMA = "verbs";

  @Option(
      names = "--backend",
      paramLabel = "NAME",
      description = "Examine only sim, verbs or tcp (default: all).")
  private @Nullable String backend;

  @Option(names = "--address", paramLabel = "IP", description = "Try the device with this address.")
  private @Nullable InetAddress address;

  @Mixin private Output output = new Output();

  @Override
  public Integer call() {
    List<BackendProvider> providers =
        backend == null ? BackendOptions.providers() : List.of(BackendOptions.provider(backend));
    List<Diagnosis> all = providers.stream().map(each -> Diagnosis.of(each, address)).toList();
    all.forEach(diagnosis -> diagnosis.lines().forEach(output::text));
    output.json(toJson(all));
    String problem = backend == null ? null : all.getFirst().problem();
    if (problem != null) {
      throw new CommandFailure(Exit.UNAVAILABLE, problem);
    }
    return Exit.OK;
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
