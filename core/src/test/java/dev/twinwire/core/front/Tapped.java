package dev.twinwire.core.front;

import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.QueuePair;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.function.Consumer;

/** A backend that names each call of its host, device and queues first, such as "Host.park". */
final class Tapped {
  private static final Set<Class<?>> FOLLOWED =
      Set.of(Host.class, Device.class, Domain.class, QueuePair.class);

  private Tapped() {}

  static Backend backend(Backend backend, Consumer<String> tap) {
    return (Backend) wrap(Backend.class, backend, tap);
  }

  private static Object wrap(Class<?> type, Object target, Consumer<String> tap) {
    InvocationHandler handler =
        (_, method, arguments) -> {
          tap.accept(type.getSimpleName() + "." + method.getName());
          try {
            Object result = method.invoke(target, arguments);
            Class<?> returned = method.getReturnType();
            return FOLLOWED.contains(returned) ? wrap(returned, result, tap) : result;
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler);
  }
}
