package dev.twinwire.scenarios.conformance;

import dev.twinwire.scenarios.harness.ChildJvm;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.QueuePairSpec;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;

/** A process that connects and then waits to be killed. It gives up by itself. */
public final class Victim {
  /** How long a JVM may take to start and connect, on an emulated machine too. */
  static final Duration START_TIME = Duration.ofSeconds(90);

  private static final Duration LIFE_TIME = Duration.ofSeconds(30);

  private Victim() {}

  static Process start(String backend, InetSocketAddress remote) throws IOException {
    List<String> arguments =
        List.of(backend, remote.getAddress().getHostAddress(), Integer.toString(remote.getPort()));
    return ChildJvm.running(Victim.class, arguments)
        .redirectOutput(ProcessBuilder.Redirect.DISCARD)
        .start();
  }

  /** Takes the backend's name, and the address and port on this host to connect to. */
  public static void main(String[] args) {
    Backend backend = ChildJvm.provider(args[0]).create();
    InetAddress address = InetAddress.ofLiteral(args[1]);
    Device device = backend.open(address);
    connect(device, new InetSocketAddress(address, Integer.parseInt(args[2])));
    serve(backend.host(), device);
  }

  /** Keeps a device going for the victim's lifetime. */
  static void serve(Host host, Device device) {
    long start = host.nanoTime();
    while (host.nanoTime() - start < LIFE_TIME.toNanos()) {
      if (device.pollEvent(host.nanoTime()) == null) {
        device.await(Duration.ofMillis(100).toNanos(), () -> "being killed");
      }
    }
  }

  /** Starts to connect a queue pair that nobody will close. */
  static void connect(Device device, InetSocketAddress remote) {
    QueuePairSpec spec =
        QueuePairSpec.builder(device.createCompletionQueue(2)).sendDepth(1).receiveDepth(1).build();
    device.createDomain().createQueuePair(spec).connect(remote, new byte[0]);
  }
}
