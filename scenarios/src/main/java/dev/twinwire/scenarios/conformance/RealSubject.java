package dev.twinwire.scenarios.conformance;

import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Device;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A device of this host, opened twice. */
final class RealSubject extends Subject {
  private final Backend backend;
  private final String device;
  private final InetAddress address;

  RealSubject(Backend backend, @Nullable InetAddress address) {
    this.backend = backend;
    try (Device opened = backend.open(address)) {
      this.device = opened.name();
      this.address = opened.address();
    }
  }

  @Override
  public String backend() {
    return backend.name();
  }

  @Override
  public Map<String, Object> facts() {
    Map<String, Object> facts = new LinkedHashMap<>();
    facts.put("device", device);
    facts.put("address", address.getHostAddress());
    facts.put("expected", column().orElse("any legal outcome"));
    return facts;
  }

  @Override
  Optional<String> column() {
    // Both are the same software NIC.
    if (backend.name().equals("tcp") || backend.name().equals("shm")) {
      return Optional.of("tcp");
    }
    return device.startsWith("rxe") ? Optional.of("rxe") : Optional.empty();
  }

  @Override
  public Testbed newTestbed(String caseName) {
    return new ThisHost();
  }

  private final class ThisHost implements Testbed {
    private final List<Process> children = new ArrayList<>();

    @Override
    public Backend a() {
      return backend;
    }

    @Override
    public Backend b() {
      return backend;
    }

    @Override
    public InetAddress address() {
      return address;
    }

    @Override
    public boolean isSimulated() {
      return false;
    }

    @Override
    public Runnable startVictim(InetSocketAddress remote) throws IOException {
      Process child = Victim.start(backend.name(), remote);
      children.add(child);
      return child::destroyForcibly;
    }

    @Override
    public void close() {
      children.forEach(Process::destroyForcibly);
    }
  }
}
