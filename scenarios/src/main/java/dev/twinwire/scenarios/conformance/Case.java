package dev.twinwire.scenarios.conformance;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;

/** One rule of the SPI, and the code that checks it. */
public final class Case {
  private final Method method;
  private final String name;

  private Case(Method method) {
    this.method = method;
    name = method.getName().replaceAll("(?=[A-Z])", "-").toLowerCase(Locale.ROOT);
  }

  /** Returns the cases of a class, by name. */
  static List<Case> in(Class<?> group) {
    return Arrays.stream(group.getDeclaredMethods())
        .filter(method -> method.isAnnotationPresent(Rule.class))
        .map(Case::new)
        .sorted(Comparator.comparing(Case::name))
        .toList();
  }

  /** Returns the name by which users choose it. */
  public String name() {
    return name;
  }

  /** Returns the rule in a sentence. */
  public String summary() {
    return Objects.requireNonNull(method.getAnnotation(Rule.class)).value();
  }

  /** Returns whether devices may differ in it. */
  boolean hasOutcome() {
    return method.getReturnType() == String.class;
  }

  /** Runs it, and returns its outcome or an empty string. */
  String run(Rig rig) throws Exception {
    try {
      return Objects.toString(method.invoke(null, arguments(rig)), "");
    } catch (InvocationTargetException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof Exception cause ? cause : e;
    }
  }

  private Object[] arguments(Rig rig) {
    if (method.getParameterCount() == 1) {
      return new Object[] {rig};
    }
    End a = rig.a().end();
    End b = rig.b().end();
    rig.connect(a, b);
    return new Object[] {a, b};
  }
}
