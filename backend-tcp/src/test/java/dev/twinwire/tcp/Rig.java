package dev.twinwire.tcp;

import static org.awaitility.Awaitility.await;

import dev.twinwire.spi.Acceptor;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import java.lang.reflect.Proxy;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;

/** Two nodes on one thread, with a clock that a test can push forward. Node b listens. */
final class Rig implements AutoCloseable {
  record Pair(QueuePair a, QueuePair b) {}

  private long skewNanos;
  private final Host host = skewedHost();
  final Node a = new Node(host);
  final Node b = new Node(host);
  final Acceptor acceptor = b.listen();
  final Relay relay = new Relay(acceptor.address());

  private Host skewedHost() {
    Host system = Host.system();
    return (Host)
        Proxy.newProxyInstance(
            Host.class.getClassLoader(),
            new Class<?>[] {Host.class},
            (_, method, arguments) ->
                method.getName().equals("nanoTime")
                    ? system.nanoTime() + skewNanos
                    : method.invoke(system, arguments));
  }

  Pair connect() {
    return connect(acceptor.address(), spec -> spec, spec -> spec);
  }

  Pair connect(
      InetSocketAddress address,
      UnaryOperator<QueuePairSpec.Builder> ofA,
      UnaryOperator<QueuePairSpec.Builder> ofB) {
    Pair pair = new Pair(a.queuePair(ofA), b.queuePair(ofB));
    pair.a().connect(address, new byte[] {'h', 'i'});
    take(b, Event.ConnectRequested.class).request().accept(pair.b(), new byte[] {'o', 'k'});
    take(a, Event.Established.class);
    take(b, Event.Established.class);
    return pair;
  }

  Pair connectThroughRelay() {
    return connect(relay.address(), spec -> spec, spec -> spec);
  }

  <T extends Event> T take(Node node, Class<T> kind) {
    until(() -> node.saw(kind));
    return node.take(kind);
  }

  void untilDone(Node node, int count) {
    until(() -> node.done.size() >= count);
  }

  void step() {
    a.step();
    relay.step();
    b.step();
  }

  void until(BooleanSupplier condition) {
    drive(this::step, condition);
  }

  /** Repeats a step on this thread, and stops at the very one that makes the condition hold. */
  static void drive(Runnable step, BooleanSupplier condition) {
    if (burst(step, condition)) {
      return;
    }
    await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofNanos(1))
        .atMost(Duration.ofSeconds(30))
        .until(() -> burst(step, condition));
  }

  private static boolean burst(Runnable step, BooleanSupplier condition) {
    for (int i = 0; i < 2000; i++) {
      if (condition.getAsBoolean()) {
        return true;
      }
      step.run();
    }
    return false;
  }

  /** Lets time pass while both nodes are polled. */
  void elapse(Duration time) {
    for (long left = time.toNanos(); left > 0; left -= Reactor.TICK_NANOS) {
      skewNanos += Reactor.TICK_NANOS;
      step();
    }
  }

  /** Lets time pass as in a long collection: nobody is polled. */
  void freeze(Duration time) {
    skewNanos += time.toNanos();
  }

  @Override
  public void close() {
    relay.close();
    a.close();
    b.close();
  }
}
