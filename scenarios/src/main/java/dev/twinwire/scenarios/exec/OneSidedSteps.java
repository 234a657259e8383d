package dev.twinwire.scenarios.exec;

import dev.twinwire.Completion;
import dev.twinwire.Endpoint;
import dev.twinwire.Exposure;
import dev.twinwire.LimitException;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Right;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Header;
import dev.twinwire.scenarios.script.MemoryKind;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Limits;
import java.lang.foreign.MemorySegment;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Steps that expose memory, revoke it, and read, write or change a peer's. */
final class OneSidedSteps {
  private final Model model;
  private final Blocks blocks;
  private final OneSidedChecker checker;
  private final Requests requests;
  private final Map<String, Exposed> named = new HashMap<>();

  OneSidedSteps(Model model, Checkers checkers, Requests requests) {
    this.model = model;
    this.blocks = checkers.blocks;
    this.checker = checkers.oneSided;
    this.requests = requests;
  }

  void expose(Step step) {
    ScriptNode node = model.running(step);
    End door = step.has(Field.TO) ? model.end(step, Field.TO) : null;
    Set<Right> rights = rightsOf(step);
    Limits limits = node.faults().limits();
    Set<Header.Mode> modes = model.header.modes();
    Inapplicable.unless(
        node.isWorking() && (door == null || door.isOpen()), "it cannot be reached");
    Inapplicable.unless(!rights.isEmpty() && step.amount(Field.SIZE) > 0, "it exposes nothing");
    Inapplicable.unless(
        door == null
            || (limits.has(Capability.MEMORY_WINDOWS)
                && !modes.contains(Header.Mode.NO_MEMORY_WINDOWS)),
        "the device has no memory windows");
    Inapplicable.unless(
        !step.has(Field.ATOMIC)
            || (limits.has(Capability.ATOMICS) && !modes.contains(Header.Mode.NO_ATOMICS)),
        "the device has no atomics");
    Inapplicable.unless(
        !step.has(Field.ATOMIC) || step.amount(Field.AT) % Long.BYTES == 0,
        "atomics need aligned memory");
    Loan loan = blocks.lendToPeers(step, node);
    Exposed exposed = new Exposed(node, loan, open(step, loan, door, rights), door);
    checker.exposed(exposed);
    if (step.has(Field.AS)) {
      named.put(step.word(Field.AS), exposed);
    }
    if (door != null) {
      // A window is bound for each region.
      door.ownWork += Math.ceilDiv(loan.span(), node.settings.maxRegionBytes()) + 1;
      Step flush =
          Step.of(Verb.FLUSH)
              .with(Field.NODE, node.name())
              .with(Field.PEER, step.word(Field.TO))
              .build();
      exposed.flush = requests.create(flush, node, door);
      requests.start(exposed.flush, door.endpoint()::flush);
    }
  }

  private Exposure open(Step step, Loan loan, @Nullable End door, Set<Right> rights) {
    ScriptNode node = loan.block.node;
    Supplier<Exposure> call =
        () ->
            door == null
                ? node.worker().expose(loan.slice(), rights)
                : door.endpoint().expose(loan.slice(), rights);
    MemoryKind kind = loan.block.kind;
    try {
      if (kind == MemoryKind.HEAP
          || (kind == MemoryKind.READ_ONLY && !rights.equals(Set.of(Right.READ)))) {
        model.misuse(step, node, IllegalArgumentException.class, () -> call.get().close());
        throw new Inapplicable("such memory cannot be exposed with these rights");
      }
      return call.get();
    } catch (LimitException e) {
      blocks.giveBack(loan);
      throw model.overLimit(node, e, node.isShortOfPins(loan.span()));
    } catch (Inapplicable e) {
      blocks.giveBack(loan);
      throw e;
    }
  }

  private static Set<Right> rightsOf(Step step) {
    Set<Right> rights = EnumSet.allOf(Right.class);
    rights.removeIf(right ->
        switch (right) {
          case READ -> step.has(Field.NO_READ);
          case WRITE -> step.has(Field.NO_WRITE);
          case ATOMIC -> !step.has(Field.ATOMIC);
        });
    return rights;
  }

  void revoke(Step step) {
    Exposed exposed = named(step);
    Request request = requests.create(step, model.running(exposed.node), null);
    checker.revoking(request, exposed);
    requests.start(request, exposed.exposure::revoke);
  }

  void access(Step step) {
    End end = model.end(step, Field.PEER);
    Exposed target = named(step);
    Inapplicable.unless(
        target.flush == null || target.flush.isDone(),
        "the exposure is not bound yet; settle first");
    Verb verb = step.verb();
    boolean atomic = verb == Verb.SWAP || verb == Verb.ADD;
    long offset = step.amount(Field.OFFSET);
    long length = atomic ? Long.BYTES : step.amount(Field.SIZE);
    Right right = atomic ? Right.ATOMIC : verb == Verb.READ ? Right.READ : Right.WRITE;
    boolean allowed =
        target.region.rights().contains(right) && (!atomic || offset % Long.BYTES == 0);
    boolean inside = offset + length <= target.region.length();
    Inapplicable.unless(allowed || inside, "it lacks the right, and is out of bounds");
    Inapplicable.unless(
        !target.loan.isSparse() || SparsePages.isOwn(offset, length),
        "sparse memory is accessed within 1 MiB of a multiple of 2 GiB");
    Inapplicable.unless(
        !atomic || end.node.worker().supports(Capability.ATOMICS), "its device has no atomics");
    Request request = requests.create(step, end.node, end);
    if (!allowed || !inside) {
      MemorySegment memory = MemorySegment.ofArray(new byte[(int) length]);
      model.misuseRequest(
          step,
          end.node,
          inside ? IllegalArgumentException.class : IndexOutOfBoundsException.class,
          () -> launch(request, target.region, memory, Completion.IGNORE));
      throw new Inapplicable(
          inside ? "it lacks the right, or is misaligned" : "it is out of bounds");
    }
    MemorySegment memory =
        atomic ? MemorySegment.NULL : requests.lend(request, length, verb == Verb.READ).slice();
    checker.access(
        request,
        target,
        () -> requests.start(request, done -> launch(request, target.region, memory, done)));
  }

  private static long launch(
      Request request, RemoteRegion region, MemorySegment memory, Completion done) {
    Endpoint endpoint = request.end().endpoint();
    Step step = request.step;
    long offset = step.amount(Field.OFFSET);
    long value = step.amount(Field.VALUE);
    return switch (request.verb) {
      case WRITE -> endpoint.write(memory, 0, memory.byteSize(), region, offset, done);
      case READ -> endpoint.read(memory, 0, memory.byteSize(), region, offset, done);
      case SWAP -> endpoint.compareAndSwap(region, offset, step.amount(Field.COMPARE), value, done);
      default -> endpoint.fetchAndAdd(region, offset, value, done);
    };
  }

  private Exposed named(Step step) {
    Exposed exposed = named.get(step.word(Field.EXPOSURE));
    if (exposed == null) {
      throw new Inapplicable("the step that it names has not been carried out");
    }
    return exposed;
  }
}
