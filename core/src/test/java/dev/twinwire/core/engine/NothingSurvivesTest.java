package dev.twinwire.core.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.Completion;
import dev.twinwire.Settings;
import dev.twinwire.Status;
import dev.twinwire.core.device.Lineup;
import dev.twinwire.core.device.Nics;
import dev.twinwire.core.memory.Lease;
import dev.twinwire.core.memory.Payload;
import dev.twinwire.core.operation.Request;
import dev.twinwire.core.operation.RequestPool;
import dev.twinwire.core.pin.PinBudget;
import dev.twinwire.sim.Simulation;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.Host;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * Fills every field of each kind of reused request, and looks at it again in its next use. So a
 * field that is added without its reset fails here, whether or not any protocol would notice.
 */
class NothingSurvivesTest {
  /** What the request layer needs in order to end and deliver it, or keeps on purpose. */
  private static final Set<String> BOOKKEEPING =
      Set.of(
          "Slot.id",
          "Slot.index",
          "Slot.lastId",
          "Request.completion",
          "Request.counted",
          "Request.ended",
          "Request.pool",
          "Request.timer");

  /** What only a real transfer can fill. The audit at a worker's close finds these if they stay. */
  private static final Set<String> HELD =
      Set.of(
          "Payload.block",
          "Payload.parts",
          "Payload.outstanding",
          "Lease.pin",
          "Lease.entry",
          "Lease.registered");

  @Test
  void reusedRequestIsLikeANewOne() throws ReflectiveOperationException {
    try (Simulation simulation = Simulation.create(1)) {
      Backend backend = simulation.addNode().backend();
      Settings settings = Settings.defaults();
      PinBudget budget = new PinBudget(settings.pinLimitBytes(), Host.UNLIMITED);
      Engine engine =
          new Engine(
              backend.host(),
              Nics.open(Lineup.of(List.of(backend), settings, ""), settings, budget),
              settings,
              budget);
      List<RequestPool<?>> pools = poolsOf(engine);
      assertThat(pools).hasSize(9);

      for (RequestPool<?> pool : pools) {
        Request request = pool.start(Completion.IGNORE);
        Map<String, Object> fresh = stateOf(request);
        request.setTimeout(1);
        fill(request.payload);
        fill(request.payload.lease);
        request.end(Status.CLOSED, request.effect(), "");
        fill(request);
        engine.requests.deliver(() -> false);

        assertThat(pool.start(Completion.IGNORE)).isSameAs(request);
        assertThat(stateOf(request)).isEqualTo(fresh);
        assertThat(request.hasEnded()).isFalse();
        assertThat(engine.timers.hasDeadline()).isFalse();
        request.succeed();
        engine.requests.deliver(() -> false);
      }
      assertThat(Audit.dismantle(engine)).isEmpty();
    }
  }

  /** Finds the pools in the engine and in its parts, so that a new one is noticed. */
  private static List<RequestPool<?>> poolsOf(Engine engine) throws IllegalAccessException {
    List<Object> holders = new ArrayList<>(List.of(engine));
    for (Field part : fieldsOf(engine)) {
      holders.add(part.get(engine));
    }
    List<RequestPool<?>> pools = new ArrayList<>();
    for (Object holder : holders) {
      for (Field field : fieldsOf(holder)) {
        if (field.get(holder) instanceof RequestPool<?> pool) {
          pools.add(pool);
        }
      }
    }
    return pools;
  }

  private static Map<String, Object> stateOf(Request request) throws IllegalAccessException {
    Payload payload = request.payload;
    Lease lease = payload.lease;
    Map<String, Object> state = new LinkedHashMap<>();
    for (Object part : List.of(request, payload, lease)) {
      for (Field field : fieldsOf(part)) {
        if (!BOOKKEEPING.contains(nameOf(field))) {
          Object value = field.get(part);
          state.put(nameOf(field), field.getType().isPrimitive() ? value : new Same(value));
        }
      }
    }
    return state;
  }

  private static void fill(Object target) throws ReflectiveOperationException {
    for (Field field : fieldsOf(target)) {
      String name = nameOf(field);
      if (!Modifier.isFinal(field.getModifiers())
          && !BOOKKEEPING.contains(name)
          && !HELD.contains(name)) {
        field.set(target, junk(field.getType()));
      }
    }
  }

  private static Object junk(Class<?> type) throws ReflectiveOperationException {
    if (type.isPrimitive()) {
      return type == boolean.class ? (Object) true : (Object) 7;
    } else if (type.isEnum()) {
      return type.getEnumConstants()[1];
    } else if (type == String.class) {
      return "junk";
    } else if (type == Status.class) {
      return Status.REFUSED;
    } else if (type == MemorySegment.class) {
      return MemorySegment.ofArray(new byte[1]);
    } else if (type.isInterface()) {
      return Proxy.newProxyInstance(
          type.getClassLoader(), new Class<?>[] {type}, (_, _, _) -> null);
    }
    // An object that no constructor has seen, as deserialization makes them.
    Class<?> factory = Class.forName("sun.reflect.ReflectionFactory");
    Object blank =
        factory
            .getMethod("newConstructorForSerialization", Class.class, Constructor.class)
            .invoke(
                factory.getMethod("getReflectionFactory").invoke(null),
                type,
                Object.class.getConstructor());
    return ((Constructor<?>) blank).newInstance();
  }

  private static List<Field> fieldsOf(Object object) {
    List<Field> fields = new ArrayList<>();
    for (Class<?> type = object.getClass();
        type.getName().startsWith("dev.twinwire.core.");
        type = type.getSuperclass()) {
      for (Field field : type.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())) {
          field.setAccessible(true);
          fields.add(field);
        }
      }
    }
    return fields;
  }

  private static String nameOf(Field field) {
    return field.getDeclaringClass().getSimpleName() + "." + field.getName();
  }

  /** Compares by identity, and never calls the value, which may be junk. */
  private record Same(Object value) {
    @Override
    @SuppressWarnings("ReferenceEquality") // That is its job.
    public boolean equals(Object other) {
      return other instanceof Same same && value == same.value;
    }

    @Override
    public int hashCode() {
      return System.identityHashCode(value);
    }

    @Override
    public String toString() {
      return value == null ? "null" : "a " + value.getClass().getSimpleName() + "@" + hashCode();
    }
  }
}
