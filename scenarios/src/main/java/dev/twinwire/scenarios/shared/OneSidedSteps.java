package dev.twinwire.scenarios.shared;

import dev.twinwire.Effect;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Right;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedExposure;
import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Inapplicable;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.MemoryKind;
import dev.twinwire.scenarios.script.Outcome;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.spi.Capability;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The steps that expose memory and access it. */
final class OneSidedSteps {
  private final Model model;
  private final Requests requests;
  private final ConnectionSteps connections;

  OneSidedSteps(Model model, Requests requests, ConnectionSteps connections) {
    this.model = model;
    this.requests = requests;
    this.connections = connections;
  }

  void expose(Step step) {
    End end = step.has(Field.TO) ? model.end(step, Field.TO) : null;
    Member member = end == null ? model.member(step) : end.member;
    Set<Right> rights = rights(step);
    MemoryKind kind = Memory.kind(step);
    Inapplicable.unless(
        !rights.isEmpty()
            && step.amount(Field.SIZE) > 0
            && kind != MemoryKind.HEAP
            && kind != MemoryKind.READ_ONLY,
        "that memory cannot be exposed like this");
    Inapplicable.unless(
        (end == null || member.worker.supports(Capability.MEMORY_WINDOWS))
            && (!step.has(Field.ATOMIC) || member.worker.supports(Capability.ATOMICS)),
        "the device cannot do that");
    Memory memory = Memory.of(model, member, step, step.amount(Field.SIZE));
    Supplier<SharedExposure> exposing =
        () ->
            end == null
                ? member.worker.expose(memory.segment, rights)
                : expose(end, memory, rights);
    Request request = new Request(step, member, end);
    member.acquiring++;
    try {
      if (memory.isConfined()) {
        throw model.misuse(
            member, WrongThreadException.class, () -> member.worker.expose(memory.segment, rights));
      }
      Inapplicable.unless(!memory.freed, "the worker has ended");
      request.exposed = new Exposed(member, model.query(member, exposing), memory);
    } catch (Inapplicable e) {
      memory.retire();
      throw e;
    } finally {
      member.acquiring--;
    }
    request.outcome = Outcome.DONE;
    requests.enrol(request);
    member.exposures.add(request);
    if (end != null) {
      request.exposed.binding =
          connections.flush(
              Step.of(Verb.FLUSH)
                  .with(Field.NODE, member.name)
                  .with(Field.PEER, step.word(Field.TO))
                  .build(),
              end);
    }
  }

  private static SharedExposure expose(End end, Memory memory, Set<Right> rights) {
    try {
      return end.endpoint().expose(memory.segment, rights);
    } catch (IllegalStateException noConnection) {
      if (end.link.steady) {
        throw noConnection;
      }
      throw new Inapplicable("it has no connection");
    }
  }

  void revoke(Step step) {
    Exposed exposed = exposed(step);
    Inapplicable.unless(!exposed.isInUse(), "an access is pending, and would break its connection");
    Request revoke = new Request(step, exposed.owner, null);
    exposed.revoked = true;
    requests.submit(
        revoke,
        Requests.returningNothing(exposed.exposure::close),
        exposed.exposure::revokeAsync,
        _ -> {});
  }

  void access(Step step) {
    End end = model.end(step, Field.PEER);
    Exposed exposed = exposed(step);
    Request access = new Request(step, end);
    boolean atomic = step.verb() == Verb.SWAP || step.verb() == Verb.ADD;
    long length = atomic ? Long.BYTES : access.size();
    long offset = step.amount(Field.OFFSET);
    Inapplicable.unless(!atomic || offset % Long.BYTES == 0, "an atomic must be aligned");
    Memory memory = atomic ? null : Memory.of(model, end.member, step, length);
    if (!isReachable(exposed, end)) {
      if (memory != null) {
        memory.retire();
      }
      throw new Inapplicable("the exposure is not open to this connection");
    }
    Right right = atomic ? Right.ATOMIC : step.verb() == Verb.READ ? Right.READ : Right.WRITE;
    if (!exposed.region.rights().contains(right)
        || (right == Right.READ && memory != null && memory.segment.isReadOnly())) {
      access.misuses.add(IllegalArgumentException.class);
    }
    if (offset + length > exposed.expected.length) {
      access.misuses.add(IndexOutOfBoundsException.class);
    }
    access.memory = memory;
    access.lane = end.sends;
    access.exposed = exposed;
    exposed.uncertain |=
        exposed.accesses.stream().anyMatch(other -> other.isPending() && overlap(other, access));
    exposed.accesses.add(access);
    try {
      start(access, exposed.region, offset, value -> onEnd(access, exposed, value));
    } catch (Inapplicable misuse) {
      exposed.accesses.remove(access);
      throw misuse;
    }
  }

  private void start(
      Request access, RemoteRegion region, long offset, Consumer<@Nullable Object> reader) {
    SharedEndpoint to = Requests.endpoint(access);
    long value = access.step.amount(Field.VALUE);
    long compare = access.step.amount(Field.COMPARE);
    MemorySegment local = access.memory == null ? MemorySegment.NULL : access.memory.segment;
    switch (access.verb) {
      case WRITE ->
          requests.submit(
              access,
              Requests.returningNothing(() -> to.write(local, region, offset)),
              () -> to.writeAsync(local, region, offset),
              reader);
      case READ ->
          requests.submit(
              access,
              Requests.returningNothing(() -> to.read(local, region, offset)),
              () -> to.readAsync(local, region, offset),
              reader);
      case SWAP ->
          requests.submit(
              access,
              () -> to.compareAndSwap(region, offset, compare, value),
              () -> to.compareAndSwapAsync(region, offset, compare, value),
              reader);
      default ->
          requests.submit(
              access,
              () -> to.fetchAndAdd(region, offset, value),
              () -> to.fetchAndAddAsync(region, offset, value),
              reader);
    }
  }

  private void onEnd(Request access, Exposed exposed, @Nullable Object value) {
    exposed.uncertain |= access.outcome != Outcome.DONE && access.effect != Effect.NONE;
    int offset = (int) access.step.amount(Field.OFFSET);
    Memory memory = access.memory;
    boolean right = true;
    if (value instanceof Long found) {
      ByteBuffer words = ByteBuffer.wrap(exposed.expected).order(ByteOrder.nativeOrder());
      long before = words.getLong(offset);
      long operand = access.step.amount(Field.VALUE);
      boolean swaps = before == access.step.amount(Field.COMPARE);
      words.putLong(offset, access.verb == Verb.ADD ? before + operand : swaps ? operand : before);
      access.value = found;
      right = found == before;
    } else if (memory != null && access.outcome == Outcome.DONE && access.verb == Verb.WRITE) {
      access.bytes = memory.original;
      System.arraycopy(access.bytes, 0, exposed.expected, offset, access.bytes.length);
    } else if (memory != null && access.outcome == Outcome.DONE && memory.isReadable()) {
      access.bytes = memory.read(access.size());
      right =
          Arrays.equals(
              access.bytes,
              Arrays.copyOfRange(exposed.expected, offset, offset + access.bytes.length));
    }
    if (!exposed.isInUse() && exposed.memory.isReadable()) {
      right &= Arrays.equals(exposed.expected, exposed.memory.read(exposed.expected.length));
    }
    model.require(
        right || exposed.uncertain,
        Check.PAYLOAD,
        access.member,
        "{} finds or leaves the wrong bytes",
        access);
  }

  private static boolean overlap(Request one, Request other) {
    long from = one.step.amount(Field.OFFSET);
    long otherFrom = other.step.amount(Field.OFFSET);
    return (one.verb != Verb.READ || other.verb != Verb.READ)
        && from < otherFrom + Math.max(Long.BYTES, other.size())
        && otherFrom < from + Math.max(Long.BYTES, one.size());
  }

  private static boolean isReachable(Exposed exposed, End from) {
    Request binding = exposed.binding;
    return !exposed.revoked
        && exposed.owner.isRunning()
        && !from.peers().isEmpty()
        && from.peers().getLast().member.equals(exposed.owner)
        && (binding == null
            || (binding.outcome == Outcome.DONE
                && binding.end().link.equals(from.link)
                && !from.link.isTroubled()));
  }

  private Exposed exposed(Step step) {
    return Objects.requireNonNull(model.request(step, Field.EXPOSURE).exposed);
  }

  private static Set<Right> rights(Step step) {
    Set<Right> rights = EnumSet.allOf(Right.class);
    rights.removeIf(right ->
        right == Right.ATOMIC
            ? !step.has(Field.ATOMIC)
            : step.has(right == Right.READ ? Field.NO_READ : Field.NO_WRITE));
    return rights;
  }
}
