package dev.twinwire.verbs;

import dev.twinwire.spi.Backend;
import dev.twinwire.spi.BackendProvider;
import dev.twinwire.spi.Finding;
import dev.twinwire.spi.internal.NativeAccess;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;

/** Makes the {@code verbs} backend known to {@link ServiceLoader}. */
public final class VerbsProvider implements BackendProvider {
  static final String NAME = "verbs";
  private static final int RANK = 20;

  /** Creates the provider, which loads nothing native yet. */
  public VerbsProvider() {}

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public int rank() {
    return RANK;
  }

  @Override
  public int pathRank() {
    return RANK;
  }

  @Override
  public Backend create() {
    Optional<Finding> obstacle = Prerequisites.obstacle();
    if (obstacle.isPresent()) {
      throw NativeAccess.unavailable(obstacle.get());
    }
    try (DeviceList devices = new DeviceList()) {
      if (devices.names().isEmpty()) {
        throw NativeAccess.unavailable(Survey.noDevice());
      }
    }
    return new VerbsBackend();
  }

  @Override
  public List<Finding> diagnose() {
    Set<Finding> findings = new LinkedHashSet<>();
    findings.add(Prerequisites.nativeAccess());
    try {
      Optional<Finding> obstacle = Prerequisites.obstacle();
      if (obstacle.isPresent()) {
        findings.add(obstacle.get());
      } else {
        findings.add(new Finding("library", "libibverbs and librdmacm are installed", null));
        findings.addAll(PortScanner.scan().findings());
        findings.add(PinLimit.finding(PinLimit.bytes()));
      }
    } catch (RuntimeException e) {
      findings.add(
          new Finding(
              "device",
              "examining the host failed: " + e.getMessage(),
              "see whether 'ibv_devinfo' works, and what 'dmesg' says"));
    }
    return List.copyOf(findings);
  }
}
