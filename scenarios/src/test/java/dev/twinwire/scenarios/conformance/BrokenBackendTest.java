package dev.twinwire.scenarios.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.twinwire.scenarios.suite.CaseResult;
import dev.twinwire.scenarios.suite.Selection;
import dev.twinwire.sim.Profile;
import dev.twinwire.spi.Access;
import dev.twinwire.spi.Backend;
import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.ConnectRequest;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.Region;
import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Shows that cases can fail: each bug is put between the suite and a simulator that passes. */
class BrokenBackendTest {
  /** Replaces one SPI method. It may change the arguments before it makes the real call. */
  interface Bug {
    Object call(Object[] args, Callable<Object> real) throws Exception;
  }

  private static final Bug IGNORED = (_, _) -> null;

  static List<Arguments> bugs() {
    return List.of(
        arguments("fence-waits-for-read", "post", rewriting(BrokenBackendTest::withoutFlags)),
        arguments("send-unsignaled", "post", rewriting(BrokenBackendTest::withoutFlags)),
        arguments("send-immediate", "post", rewriting(BrokenBackendTest::withoutFlags)),
        arguments("send-delivers", "post", (Bug) (args, _) -> args[1]),
        arguments(
            "post-keeps-ids",
            "poll",
            polling(done ->
                done.set(
                    done.id() & 0xFFFF_FFFFL, done.status(), done.queuePair(), done.length()))),
        arguments(
            "access-wrong-key",
            "poll",
            polling(done -> done.set(done.id(), WorkStatus.SUCCESS, done.queuePair(), 0))),
        arguments(
            "write-immediate",
            "poll",
            polling(done -> done.set(done.id(), done.status(), done.queuePair(), 0))),
        arguments(
            "access-write-without-right", "register", replacing(1, EnumSet.allOf(Access.class))),
        arguments("reject-with-private-data", "reject", replacing(0, new byte[0])),
        arguments("await-ends-on-receive", "arm", IGNORED),
        arguments("wake-comes-first", "wake", IGNORED),
        arguments("await-times-out", "await", IGNORED),
        arguments("error-flushes-all", "fail", IGNORED),
        arguments("disconnect-by-connector", "disconnect", IGNORED),
        arguments("region-suspended-holds-nothing", "suspend", IGNORED),
        arguments("access-revoked-key", "close", IGNORED),
        arguments("close-busy-domain", "close", IGNORED));
  }

  @ParameterizedTest(name = "{0} notices a broken {1}")
  @MethodSource("bugs")
  void aCaseNoticesItsBug(String name, String method, Bug bug) {
    Optional<String> strict = Optional.of("strict");
    assertThat(run(name, new Broken(method, (_, real) -> real.call(), strict)).status())
        .isEqualTo(CaseResult.Status.PASSED);
    CaseResult result = run(name, new Broken(method, bug, strict));
    assertThat(result.status()).isEqualTo(CaseResult.Status.FAILED);
    assertThat(result.detail()).doesNotContain("Exception");
  }

  @Test
  void aLegalOutcomePassesOnAnUnknownDeviceButNotAgainstTheTable() {
    CaseResult unknown = run("queue-send-depth", new Broken("", IGNORED, Optional.empty()));
    assertThat(unknown.status()).isEqualTo(CaseResult.Status.PASSED);
    assertThat(unknown.detail()).isEqualTo("as asked");
    CaseResult asRxe = run("queue-send-depth", new Broken("", IGNORED, Optional.of("rxe")));
    assertThat(asRxe.status()).isEqualTo(CaseResult.Status.FAILED);
    assertThat(asRxe.detail()).contains("'as asked' is legal", "'31 for 16' for rxe");
  }

  @Test
  void aDefectPassesOnlyWhereItIsListed() {
    String defect = Deviations.defect("succeeds");
    Deviations.check("window-bounds", Optional.of("rxe"), defect);
    assertThatThrownBy(() -> Deviations.check("window-bounds", Optional.empty(), defect))
        .hasMessageContaining("past a window");
  }

  private static CaseResult run(String name, Subject subject) {
    List<Case> one = Selection.of(Conformance.cases(), Case::name, List.of(name));
    return Conformance.run(subject, one, _ -> {}).cases().getFirst();
  }

  private static Bug replacing(int argument, Object value) {
    return (args, real) -> {
      args[argument] = value;
      return real.call();
    };
  }

  private static Bug rewriting(Function<WorkRequest, WorkRequest> change) {
    return (args, real) -> {
      args[0] = Arrays.stream((WorkRequest[]) args[0]).map(change).toArray(WorkRequest[]::new);
      return real.call();
    };
  }

  private static Bug polling(Consumer<WorkCompletion> change) {
    return (args, real) -> {
      int count = (Integer) real.call();
      Arrays.stream((WorkCompletion[]) args[0], 0, count).forEach(change);
      return count;
    };
  }

  private static WorkRequest withoutFlags(WorkRequest request) {
    if (request.opcode() != Opcode.SEND) {
      return request;
    }
    return Requests.emptySend(request.id())
        .add(request.address(0), request.length(0), request.localKey(0));
  }

  /** The strict simulator behind proxies, with a bug in every SPI method of one name. */
  private static final class Broken extends Subject {
    private final Subject sound = Subject.simulated(Profile.strict(), 1);
    private final IdentityHashMap<Object, Object> originals = new IdentityHashMap<>();
    private final String method;
    private final Bug bug;
    private final Optional<String> column;

    Broken(String method, Bug bug, Optional<String> column) {
      this.method = method;
      this.bug = bug;
      this.column = column;
    }

    @Override
    public String backend() {
      return "broken";
    }

    @Override
    public Map<String, Object> facts() {
      return Map.of();
    }

    @Override
    Optional<String> column() {
      return column;
    }

    @Override
    public Testbed newTestbed(String caseName) {
      return (Testbed) wrap(Testbed.class, sound.newTestbed(caseName));
    }

    private Object wrap(Class<?> type, Object target) {
      Object proxy =
          Proxy.newProxyInstance(
              type.getClassLoader(),
              new Class<?>[] {type},
              (_, called, args) -> {
                Object[] plain = args == null ? new Object[0] : args;
                Arrays.setAll(plain, i -> originals.getOrDefault(plain[i], plain[i]));
                Callable<Object> real = () -> invoke(target, called, plain);
                return type != Testbed.class && called.getName().equals(method)
                    ? bug.call(plain, real)
                    : real.call();
              });
      originals.put(proxy, target);
      return proxy;
    }

    private Object invoke(Object target, Method called, Object[] args) throws Exception {
      if (args.length == 1 && args[0] instanceof QueuePairSpec spec) {
        args[0] = unwrapped(spec);
      }
      Object result;
      try {
        result = called.invoke(target, args);
      } catch (InvocationTargetException e) {
        throw e.getCause() instanceof Exception cause ? cause : e;
      }
      if (result instanceof Event.ConnectRequested event) {
        return new Event.ConnectRequested(
            event.acceptor(), (ConnectRequest) wrap(ConnectRequest.class, event.request()));
      }
      Class<?> type = called.getReturnType();
      return Set.of(
                  Backend.class,
                  Device.class,
                  Domain.class,
                  CompletionQueue.class,
                  QueuePair.class,
                  Region.class)
              .contains(type)
          ? wrap(type, result)
          : result;
    }

    private QueuePairSpec unwrapped(QueuePairSpec spec) {
      return QueuePairSpec.builder((CompletionQueue) originals.get(spec.sendCompletions()))
          .receiveCompletions((CompletionQueue) originals.get(spec.receiveCompletions()))
          .build();
    }
  }
}
