package dev.twinwire.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Event;
import dev.twinwire.tcp.TcpProvider;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeviceFailureTest {
  private final AtomicBoolean strike = new AtomicBoolean();

  @Test
  void failureReachesTheHandlerThatEndsAnExecutor(@TempDir Path folder) {
    CompletableFuture<Throwable> uncaught = new CompletableFuture<>();
    Thread.UncaughtExceptionHandler before = Thread.getDefaultUncaughtExceptionHandler();
    Thread.setDefaultUncaughtExceptionHandler((_, thrown) -> uncaught.complete(thrown));
    try (Rig rig = new Rig(folder)) {
      Backend backend = fragile(Backend.class, new TcpProvider().create());
      rig.open(Twinwire.open(backend, Settings.defaults()), new Credentials(Rig.APP, null))
          .serve(Rig.SERVER, rig);

      strike.set(true);

      await().dontCatchUncaughtExceptions().until(uncaught::isDone);
      assertThat(uncaught.join())
          .hasMessage("Twinwire can serve no more shuffle blocks")
          .hasStackTraceContaining("struck");
    } finally {
      Thread.setDefaultUncaughtExceptionHandler(before);
    }
  }

  /** Wraps a backend and its devices, of which the next to be polled after a strike fails. */
  private <T> T fragile(Class<T> type, T real) {
    InvocationHandler handler =
        (_, method, arguments) -> {
          if (method.getName().equals("pollEvent") && strike.getAndSet(false)) {
            return new Event.DeviceFailed("struck");
          }
          Object result = method.invoke(real, arguments);
          return result instanceof Device device ? fragile(Device.class, device) : result;
        };
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
  }
}
