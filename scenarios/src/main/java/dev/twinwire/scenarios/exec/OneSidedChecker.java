package dev.twinwire.scenarios.exec;

import dev.twinwire.Result;
import dev.twinwire.core.settings.Words;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One-sided operations do what they say, to their own range alone, and nothing once it is revoked.
 * Both memories are in this process, so each result is compared with the target itself; an
 * operation that races with another on the same bytes has no defined result, and is only held to
 * its range.
 */
final class OneSidedChecker implements Checker {
  private static final class Access {
    final Request request;
    final Exposed target;
    final int offset;
    final int length;
    final boolean writes;
    byte[] before = {};
    @Nullable Loan loan;
    boolean contended;
    boolean follows;
    boolean mustFail;

    Access(Request request, Exposed target) {
      this.request = request;
      this.target = target;
      long at = request.step.amount(Field.OFFSET);
      this.offset =
          target.loan.offset + (target.loan.isSparse() ? SparsePages.covered(at) : (int) at);
      this.length = request.step.has(Field.SIZE) ? (int) request.size() : Long.BYTES;
      this.writes = request.verb != Verb.READ;
    }

    boolean isVisible() {
      return !contended && !target.loan.block.isFreed() && target.state == Exposed.State.OPEN;
    }

    byte[] now() {
      return target.loan.block.memory.asSlice(offset, length).toArray(ValueLayout.JAVA_BYTE);
    }

    boolean overlaps(Access other) {
      return target.equals(other.target)
          && Math.max(offset, other.offset)
              < Math.min(offset + length, other.offset + other.length);
    }
  }

  private final Journal journal;
  private final Blocks blocks;

  /** Those that are pending, or have failed and may still land. */
  private final List<Access> accesses = new ArrayList<>();

  private final Map<Request, Exposed> revocations = new HashMap<>();
  private final List<Exposed> exposures = new ArrayList<>();

  OneSidedChecker(Model model, Blocks blocks) {
    this.journal = model.journal;
    this.blocks = blocks;
  }

  void exposed(Exposed exposed) {
    exposures.add(exposed);
  }

  /** Returns whether an operation of a peer may yet read or change this memory. */
  boolean isAccessing(Block block) {
    return accesses.stream().anyMatch(access -> access.target.loan.block.equals(block));
  }

  /**
   * Watches an operation.
   *
   * @param start starts it, or returns false; a real device may have carried it out by then
   */
  void access(Request request, Exposed target, BooleanSupplier start) {
    Access access = new Access(request, target);
    access.before = access.isVisible() ? access.now() : access.before;
    if (!start.getAsBoolean()) {
      return;
    }
    End end = request.end();
    boolean foreign = !target.node.equals(end.other().node);
    boolean wrongDoor = target.door != null && !target.door.equals(end.other());
    request.mayBeRefused = foreign || wrongDoor;
    access.mustFail = foreign || wrongDoor || target.state == Exposed.State.REVOKED;
    end.link.broken |= !foreign && target.state != Exposed.State.OPEN;
    if (foreign || target.state == Exposed.State.REVOKED) {
      journal.reach(foreign ? Situation.FOREIGN_DESCRIPTOR : Situation.WRITE_AFTER_REVOKE);
    }
    if (!access.mustFail) {
      accesses.stream().filter(access::overlaps).forEach(earlier -> race(earlier, access));

      access.loan =
          access.writes ? new Loan(target.loan.block, access.offset, access.length, true, 1) : null;
    }
    accesses.add(access);
  }

  /** Writes of one endpoint land in order, so the later of two has the last word. */
  private static void race(Access earlier, Access later) {
    if (!earlier.mustFail && (earlier.writes || later.writes)) {
      earlier.contended = true;
      later.contended |=
          earlier.request.verb != Verb.WRITE
              || later.request.verb != Verb.WRITE
              || !earlier.request.end().equals(later.request.end);
      later.follows = true;
    }
  }

  void revoking(Request request, Exposed exposed) {
    revocations.put(request, exposed);
    beginRevoking(exposed);
  }

  /** Notes that a worker is closing, which revokes all that it has exposed. */
  void closing(ScriptNode node) {
    exposures.stream().filter(exposed -> exposed.node.equals(node)).forEach(this::beginRevoking);
  }

  void closed(ScriptNode node) {
    exposures.stream().filter(exposed -> exposed.node.equals(node)).forEach(this::revoked);
  }

  private void beginRevoking(Exposed exposed) {
    if (exposed.state == Exposed.State.OPEN) {
      exposed.state = Exposed.State.REVOKING;
      for (Access access : accesses) {
        access.request.end().link.broken |= access.target.equals(exposed);
      }
    }
  }

  private void revoked(Exposed exposed) {
    if (exposed.state != Exposed.State.REVOKED) {
      exposed.state = Exposed.State.REVOKED;
      for (Access access : accesses) {
        if (access.target.equals(exposed) && access.loan != null) {
          access.loan.giveBack();
        }
      }
      blocks.giveBack(exposed.loan);
    }
  }

  @Override
  public void served(Served served) {
    arrived(served.call);
  }

  /** A message, a call or a reply never overtakes an earlier write. */
  void arrived(Request send) {
    for (Access access : accesses) {
      Request write = access.request;
      boolean certain =
          write.isPending() && !write.cancelled && !write.hadDeadline && !write.hasLostMemory();
      if (write.verb == Verb.WRITE
          && write.end().equals(send.end)
          && write.serial < send.serial
          && certain
          && !access.mustFail
          && access.isVisible()
          && !Arrays.equals(access.now(), write.sent)) {
        journal.fail(Check.MATCHING, access.target.node.name(), "{} overtook {}", send, write);
      }
    }
  }

  @Override
  public void ended(Request request, Result result) {
    if (request.verb == Verb.CALL && request.hasReceived() && request.partner != null) {
      arrived(request.partner);
    }
    Exposed exposed = revocations.remove(request);
    if (exposed != null) {
      revoked(exposed);
    }
    for (Access access : accesses) {
      if (access.request.equals(request)) {
        check(access, result);
        return;
      }
    }
  }

  private void check(Access access, Result result) {
    Request request = access.request;
    String node = request.node.name();
    if (access.mustFail) {
      if (request.isDone() && access.length > 0) {
        journal.fail(Check.HANDS_OFF, node, "{} is done, with a key that must not work", request);
      }
    } else if (request.isDone() && access.isVisible()) {
      checkResult(access, result);
    } else if (request.hadNoEffect() && access.isVisible() && !access.follows) {
      if (!Arrays.equals(access.before, access.now())) {
        journal.fail(
            Check.DELIVERY, node, "{} had no effect, and changed the peer's memory", request);
      }
    }
    if (request.isDone() || request.hadNoEffect()) {
      accesses.remove(access);
      if (access.loan != null) {
        access.loan.giveBack();
      }
    }
  }

  private void checkResult(Access access, Result result) {
    Request request = access.request;
    boolean right =
        switch (request.verb) {
          case WRITE ->
              Arrays.equals(access.now(), request.sent) && result.length() == access.length;
          case READ ->
              request.loan().block.isFreed() || Arrays.equals(request.received, access.before);
          default -> isAtomicRight(access, result.value());
        };
    if (!right) {
      journal.fail(
          Check.PAYLOAD,
          request.node.name(),
          Words.of(request.verb) + " is done, and the two memories say otherwise: {}",
          request);
    }
  }

  private boolean isAtomicRight(Access access, long found) {
    Step step = access.request.step;
    long old = asLong(access.before);
    long value = step.amount(Field.VALUE);
    long swapped = old == step.amount(Field.COMPARE) ? value : old;
    journal.reach(Situation.ATOMIC_VERIFIED);
    if (step.verb() == Verb.SWAP && swapped != old) {
      journal.reach(Situation.SWAP_CHANGED_MEMORY);
    }
    return found == old
        && asLong(access.now()) == (step.verb() == Verb.ADD ? old + value : swapped);
  }

  private static long asLong(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()).getLong();
  }
}
