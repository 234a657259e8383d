package dev.twinwire.cli;

import dev.twinwire.LimitException;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.BackendProvider;
import dev.twinwire.spi.Finding;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.PortInfo;
import dev.twinwire.spi.TransportException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What one backend finds on this host.
 *
 * @param problem why no worker can start, with advice, or null if one can
 * @param pinLimitBytes the memlock limit, or null if the backend did not start
 */
record Diagnosis(
    String backend,
    @Nullable String problem,
    List<Finding> findings,
    List<PortInfo> ports,
    @Nullable Long pinLimitBytes) {

  /** Examines a backend, going as far as to use a worker. */
  static Diagnosis of(BackendProvider provider, @Nullable InetAddress address) {
    List<PortInfo> ports = List.of();
    Long pinLimitBytes = null;
    String problem = null;
    // First, since it must see the JVM before any native call.
    List<Finding> findings = new ArrayList<>(provider.diagnose());
    try {
      Backend backend = provider.create();
      pinLimitBytes = backend.host().pinLimitBytes();
      ports = backend.ports();
      findings.add(TrialRun.on(backend, address));
    } catch (TransportException e) {
      problem = Objects.requireNonNullElse(e.getMessage(), e.reason().toString());
    } catch (LimitException e) {
      problem = String.valueOf(e.getMessage());
    }
    return new Diagnosis(provider.name(), problem, findings, ports, pinLimitBytes);
  }

  List<String> lines() {
    List<String> lines = new ArrayList<>();
    lines.add(backend + (problem == null ? ": ready" : ": unavailable"));
    for (Finding finding : findings) {
      String remedy = finding.remedy();
      lines.add(
          row(remedy == null ? "ok" : "problem", finding.subject() + ": " + finding.detail()));
      if (remedy != null) {
        lines.add(row("", "fix: " + remedy));
      }
    }
    if (problem != null && findings.stream().noneMatch(this::explainsProblem)) {
      lines.add(row("problem", problem));
    }
    for (PortInfo port : ports) {
      lines.add(row(port.active() ? "active" : "down", describe(port)));
    }
    return lines;
  }

  private boolean explainsProblem(Finding finding) {
    String remedy = finding.remedy();
    return remedy != null && problem != null && problem.contains(remedy);
  }

  private static String row(String label, String text) {
    return "  %-8s %s".formatted(label, text);
  }

  private static String describe(PortInfo port) {
    String addresses =
        port.addresses().isEmpty() ? "no IP address" : String.join(" ", addresses(port));
    return "%s port %s, %s, MTU %s, %s"
        .formatted(port.device(), port.port(), port.linkLayer(), port.mtu(), addresses);
  }

  private static List<String> addresses(PortInfo port) {
    return port.addresses().stream().map(InetAddress::getHostAddress).toList();
  }

  Map<String, @Nullable Object> toJson() {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("name", backend);
    json.put("available", problem == null);
    json.put("problem", problem);
    json.put(
        "pin_limit_bytes", Objects.equals(pinLimitBytes, Host.UNLIMITED) ? null : pinLimitBytes);
    json.put("findings", findings.stream().map(Diagnosis::toJson).toList());
    return json;
  }

  private static Map<String, @Nullable Object> toJson(Finding finding) {
    Map<String, @Nullable Object> json = new LinkedHashMap<>();
    json.put("subject", finding.subject());
    json.put("detail", finding.detail());
    json.put("remedy", finding.remedy());
    return json;
  }

  Map<String, Object> toJson(PortInfo port) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("backend", backend);
    json.put("name", port.device());
    json.put("port", port.port());
    json.put("link_layer", port.linkLayer());
    json.put("active", port.active());
    json.put("mtu", port.mtu());
    json.put("addresses", addresses(port));
    return json;
  }
}
