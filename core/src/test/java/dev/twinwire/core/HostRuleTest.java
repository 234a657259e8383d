package dev.twinwire.core;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.twinwire.Twinwire;
import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeElement;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.MonitorInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.invoke.MethodType;
import java.lang.reflect.AccessFlag;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/**
 * Core owns no clock, thread, lock or randomness: it takes them from the SPI's {@code Host}, so
 * that a simulator can own them all.
 */
class HostRuleTest {
  /** Methods, as {@code owner.name(parameters)result}, that go behind the host's back. */
  private static final Pattern OUTSIDE_THE_HOST =
      Pattern.compile(
          """
          # Clocks
            java.lang.System.(nanoTime|currentTimeMillis)\\(.* | java.lang.management..*
          | java.time.(Clock|InstantSource)\\..* | java.time..*\\.(now|dateNow)\\(.*
          | java.util.(Date|\\w*Calendar)\\..*
          # Randomness
          | java.[^(]*Random.* | java.util.random..* | java.lang.(Strict)?Math.random.*
          | java.util.UUID.random.* | java.util.Collections.shuffle.*
          | java.lang.System.identityHashCode.*
          # Threads, and what runs on the JDK's own
          | java.lang.Thread.(<init>|start|of).* | java.lang.Thread\\$Builder.*
          | java.lang.Runtime.addShutdownHook.* | java.lang.ref.Cleaner.* | java.util.Timer.*
          | java.[^(]*\\.parallel\\w*\\(.* | java.util.stream.(StreamSupport|Gatherers.mapConcurrent).*
          # Timers and the common pool behind a future
          | java.util.concurrent.CompletableFuture.(orTimeout|completeOnTimeout|\\w+Executor)\\(.*
          | java.util.concurrent.Complet\\w+.\\w+Async\\((?!.*/Executor;\\)).*
          # Sleeps and waits
          | java.lang.Thread.(sleep|join)\\(.* | java.lang.Object.(wait|notify).*
          | java.util.concurrent.TimeUnit.(sleep|timed).* | java.lang.ref.ReferenceQueue.remove.*
          | java.util.concurrent.ConcurrentHashMap.\\w+\\(J.*
          """,
          Pattern.COMMENTS);

  /**
   * The classes of {@code java.util.concurrent} that core may use. The others wait or run tasks.
   */
  private static final Pattern WITHOUT_THREADS =
      Pattern.compile(
          "java.util.concurrent.(atomic\\.\\w+|Concurrent(Linked|Hash)[\\w$]+|\\w+Exception|TimeUnit"
              + "|Completable\\w+|CompletionStage|Executor|Callable|Delayed)\\..*");

  private static final Pattern FUTURE_WAITS =
      Pattern.compile("java.util.concurrent.CompletableFuture.(get|join)\\(.*");

  /** Its {@code get} and {@code join} park through the host, and then fetch the result. */
  private static final String HOST_FUTURE = "dev.twinwire.core.front.HostFuture";

  @Test
  void coreTakesTimeThreadsAndRandomnessFromTheHostAlone() throws Exception {
    List<String> found = new ArrayList<>();
    for (Path file : coreClasses()) {
      ClassModel type = ClassFile.of().parse(file);
      for (MethodModel method : type.methods()) {
        offences(type, method)
            .forEach(what -> found.add(nameOf(type) + "." + method.methodName() + ": " + what));
      }
    }
    assertThat(found).as("what the simulator cannot schedule; use the Host").isEmpty();
  }

  @Test
  void theRuleSeesEachWayAroundTheHost() throws IOException {
    try (InputStream bytes = getClass().getResourceAsStream("HostRuleTest$Offender.class")) {
      ClassModel type = ClassFile.of().parse(bytes.readAllBytes());
      assertThat(type.methods())
          .filteredOn(method -> !method.methodName().equalsString("<init>"))
          .hasSizeGreaterThan(15)
          .allSatisfy(method -> assertThat(offences(type, method)).as("%s", method).isNotEmpty());
    }
  }

  private static List<String> offences(ClassModel type, MethodModel method) {
    List<String> found = new ArrayList<>();
    if (method.flags().has(AccessFlag.SYNCHRONIZED)) {
      found.add("a monitor");
    }
    for (CodeElement element : method.code().map(code -> code.elementList()).orElse(List.of())) {
      switch (element) {
        case MonitorInstruction _ -> found.add("a monitor");
        case InvokeInstruction call -> {
          boolean bySuper = call.opcode() == Opcode.INVOKESPECIAL;
          String used = declared(call.owner().asSymbol(), call.name() + "", call.type() + "");
          if (isOutside(used) && !(bySuper && isFetchAfterParking(type, used))) {
            found.add(used);
          }
        }
        case InvokeDynamicInstruction site -> {
          for (Object argument : site.bootstrapArgs()) {
            if (argument instanceof DirectMethodHandleDesc reference) {
              Stream.of(
                      declared(
                          reference.owner(), reference.methodName(), reference.lookupDescriptor()))
                  .filter(HostRuleTest::isOutside)
                  .forEach(found::add);
            }
          }
        }
        default -> {}
      }
    }
    return found;
  }

  private static boolean isOutside(String used) {
    return OUTSIDE_THE_HOST.matcher(used).matches()
        || FUTURE_WAITS.matcher(used).matches()
        || (used.startsWith("java.util.concurrent.") && !WITHOUT_THREADS.matcher(used).matches());
  }

  private static boolean isFetchAfterParking(ClassModel caller, String used) {
    return nameOf(caller).equals(HOST_FUTURE) && FUTURE_WAITS.matcher(used).matches();
  }

  /**
   * Names a method after the class that declares it. A call names the class that it goes through.
   */
  private static String declared(ClassDesc owner, String name, String descriptor) {
    if (owner.isArray()) {
      return "an array's " + name;
    }
    Class<?> named = load(owner);
    Class<?> type = named;
    while (type != null && !name.equals("<init>") && !declares(type, name, descriptor)) {
      type = type.getSuperclass();
    }
    return (type == null ? named : type).getName() + "." + name + descriptor;
  }

  private static boolean declares(Class<?> type, String name, String descriptor) {
    return Stream.of(type.getDeclaredMethods())
        .filter(method -> method.getName().equals(name))
        .map(method -> MethodType.methodType(method.getReturnType(), method.getParameterTypes()))
        .anyMatch(signature -> signature.descriptorString().equals(descriptor));
  }

  private static Class<?> load(ClassDesc type) {
    String descriptor = type.descriptorString();
    String name = descriptor.substring(1, descriptor.length() - 1).replace('/', '.');
    try {
      return Class.forName(name, false, HostRuleTest.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new AssertionError(e);
    }
  }

  private static String nameOf(ClassModel type) {
    return type.thisClass().asInternalName().replace('/', '.');
  }

  private static List<Path> coreClasses() throws IOException, URISyntaxException {
    Path root = Path.of(Twinwire.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    try (Stream<Path> files = Files.walk(root)) {
      List<Path> classes = files.filter(file -> file.toString().endsWith(".class")).toList();
      assertThat(classes).isNotEmpty();
      return classes;
    }
  }

  /** Each method breaks the rule in one way. None is ever run. */
  static final class Offender extends CompletableFuture<Object> {
    Object inheritedStaticMethod() {
      return delayedExecutor(1, SECONDS);
    }

    CompletableFuture<?> timeOut() {
      return orTimeout(1, SECONDS);
    }

    CompletableFuture<?> valueOnTimeOut() {
      return completeOnTimeout(1, 1, SECONDS);
    }

    CompletableFuture<?> dependentOnTheCommonPool() {
      return thenApplyAsync(String::valueOf);
    }

    Object commonPool() {
      return ForkJoinPool.commonPool();
    }

    Object parallelStream() {
      return List.of(1).parallelStream();
    }

    Object waitBehindTheHost() {
      return join();
    }

    LongSupplier methodReference() {
      return System::nanoTime;
    }

    Object wallClock() {
      return Instant.now();
    }

    Object random() {
      return new Random();
    }

    void shuffle(List<?> list) {
      Collections.shuffle(list);
    }

    Object thread(Runnable body) {
      return Thread.startVirtualThread(body);
    }

    Object timer() {
      return new java.util.Timer();
    }

    void sleep() throws InterruptedException {
      SECONDS.sleep(1);
    }

    void park() {
      LockSupport.parkNanos(1);
    }

    synchronized void monitorOfAMethod() {}

    void monitorOfABlock(List<?> list) {
      synchronized (list) {
        list.clear();
      }
    }
  }
}
