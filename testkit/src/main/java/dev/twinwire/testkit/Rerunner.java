package dev.twinwire.testkit;

import java.lang.annotation.Annotation;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExecutableInvoker;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.function.Executable;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/**
 * Runs a test again, out of JUnit's sight: on a new instance, between its {@code BeforeEach} and
 * {@code AfterEach} methods. Other extensions resolve parameters, but get no callbacks.
 */
final class Rerunner {
  private final ExtensionContext context;
  private final ExecutableInvoker invoker;

  Rerunner(ExtensionContext context) {
    this.context = context;
    invoker = context.getExecutableInvoker();
  }

  /** The trial has the outcome. */
  void run(Trial trial) {
    List<Object> instances = new ArrayList<>();
    attempt(() -> {
      trial.guard(() -> instances.addAll(newInstances()));
      for (Object instance : instances) {
        for (Method method : methods(instance, BeforeEach.class, HierarchyTraversalMode.TOP_DOWN)) {
          trial.step(() -> invoker.invoke(method, instance));
        }
      }
      trial.test(() -> invoker.invoke(context.getRequiredTestMethod(), instances.getLast()));
    });
    for (Object instance : instances.reversed()) {
      for (Method method : methods(instance, AfterEach.class, HierarchyTraversalMode.BOTTOM_UP)) {
        Executable tearDown = () -> invoker.invoke(method, instance);
        attempt(trial.isOver() ? tearDown : () -> trial.step(tearDown));
      }
    }
    if (!trial.isOver()) {
      attempt(trial::finish);
    }
  }

  private static void attempt(Executable steps) {
    try {
      steps.execute();
    } catch (Throwable expected) {
      // The trial has kept the first failure, and later ones follow from it.
    }
  }

  private static List<Method> methods(
      Object instance, Class<? extends Annotation> kind, HierarchyTraversalMode order) {
    return AnnotationSupport.findAnnotatedMethods(instance.getClass(), kind, order);
  }

  /** Returns the instances from the outermost class to the test's own. */
  private List<Object> newInstances() throws IllegalAccessException {
    List<Object> originals = context.getRequiredTestInstances().getAllInstances();
    if (context.getTestInstanceLifecycle().orElse(null) == TestInstance.Lifecycle.PER_CLASS) {
      return originals;
    }
    List<Object> fresh = new ArrayList<>();
    for (Object original : originals) {
      Constructor<?> constructor =
          Arrays.stream(original.getClass().getDeclaredConstructors())
              .filter(candidate -> !candidate.isSynthetic())
              .findFirst()
              .orElseThrow();
      fresh.add(invoker.invoke(constructor, fresh.isEmpty() ? null : fresh.getLast()));
      copyInjectedFields(original, fresh.getLast());
    }
    return fresh;
  }

  /** Such as a {@code TempDir}, which only its extension could fill. */
  private static void copyInjectedFields(Object from, Object to) throws IllegalAccessException {
    for (Field field :
        ReflectionSupport.findFields(
            from.getClass(),
            candidate -> candidate.getAnnotations().length > 0,
            HierarchyTraversalMode.TOP_DOWN)) {
      if (field.trySetAccessible() && field.get(to) == null) {
        field.set(to, field.get(from));
      }
    }
  }
}
