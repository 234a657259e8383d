package dev.twinwire.scenarios.trial;

import dev.twinwire.scenarios.conformance.Check;
import dev.twinwire.scenarios.trial.Nic.Done;
import dev.twinwire.spi.Access;
import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.spi.WorkStatus;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The requests that go one way on a connection, and the judge of their completions: each ends once
 * and in order, succeeds only with its data in place, and fails only as a fault accounts for.
 */
final class Flow {
  /** Marks the id of a request's receive. */
  static final long RECEIVE = 1L << 40;

  final Nic from;
  final Nic to;
  final QueuePair sender;
  final QueuePair receiver;

  private final Bench bench;
  private final IntSupplier sizes;
  private final Memory counter;
  private final Deque<Transfer> pending = new ArrayDeque<>();
  private final Deque<Transfer> unposted = new ArrayDeque<>();
  private final Deque<Transfer> receives = new ArrayDeque<>();
  private long counted;
  private long nextId;

  /** A fault may end it at any request. */
  private boolean doomed;

  /** The request whose memory has been taken away, and how it ends unless that came too late. */
  private @Nullable Transfer victim;

  private WorkStatus fate = WorkStatus.SUCCESS;
  private boolean sendsFailed;
  private boolean receivesFailed;

  Flow(Bench bench, Nic from, QueuePair sender, Nic to, QueuePair receiver, IntSupplier sizes) {
    this.bench = bench;
    this.from = from;
    this.sender = sender;
    this.to = to;
    this.receiver = receiver;
    this.sizes = sizes;
    counter = to.memory(Long.BYTES);
  }

  boolean isIdle() {
    return pending.isEmpty();
  }

  boolean hasRoomFor(int count) {
    return Math.max(pending.size(), receives.size() + unposted.size()) + count < Nic.DEPTH;
  }

  /** Posts one batch, and at once the receives that it needs unless they are to be late. */
  void post(List<Opcode> opcodes, boolean late) {
    WorkRequest[] batch = new WorkRequest[opcodes.size()];
    Arrays.setAll(batch, i -> add(transfer(opcodes.get(i))));
    if (!late) {
      postReceives(unposted.size());
    }
    from.post(sender, batch);
  }

  /** Posts a request whose completion tells of all before it. */
  void conclude() {
    pending.add(new Transfer(Nic.request().probe(nextId++), new byte[0], null, null));
    from.post(sender, pending.getLast().request());
  }

  void postReceives(int most) {
    for (int i = 0; i < most && !unposted.isEmpty(); i++) {
      Transfer transfer = unposted.remove();
      WorkRequest receive = Nic.request().receive(RECEIVE | transfer.id());
      if (transfer.request().opcode() == Opcode.SEND && transfer.remote() != null) {
        transfer.remote().scatter(receive, bench.random);
      }
      receives.add(transfer);
      to.receive(receiver, receive);
    }
  }

  private WorkRequest add(Transfer transfer) {
    WorkRequest request = transfer.request();
    if (transfer.carriesData() && bench.oneIn(3)) {
      request.withImmediate(bench.random.nextInt());
    }
    if (bench.oneIn(4)) {
      request.unsignaled();
    }
    if (bench.oneIn(12)) {
      request.fenced();
    }
    if (bench.oneIn(6)) {
      request.withMoreToCome();
    }
    pending.add(transfer);
    if (transfer.needsReceive()) {
      unposted.add(transfer);
    }
    return request;
  }

  private Transfer transfer(Opcode opcode) {
    long id = nextId++;
    WorkRequest request = Nic.request();
    return switch (opcode) {
      case SEND -> {
        byte[] data = bench.noise(sizes.getAsInt());
        yield outgoing(request.send(id), data, to.memory(data.length + bench.oneOf(0, 0, 1, 99)));
      }
      case WRITE -> {
        Memory target = to.memory(sizes.getAsInt());
        request.write(id, target.address(), target.key());
        yield outgoing(request, bench.noise(target.length), target);
      }
      case READ -> {
        byte[] data = bench.noise(sizes.getAsInt());
        Memory source = to.memory(data.length).fill(data);
        Memory sink = from.memory(data.length);
        sink.scatter(request.read(id, source.address(), source.key()), bench.random);
        yield new Transfer(request, data, sink, source);
      }
      case COMPARE_AND_SWAP, FETCH_AND_ADD -> atomic(opcode, id);
      case BIND -> {
        request.bind(id, from.window(from.memory(1), 0, 1, Set.of(Access.REMOTE_READ)));
        yield new Transfer(request, new byte[0], null, null);
      }
      case PROBE, RECEIVE -> new Transfer(request.probe(id), new byte[0], null, null);
    };
  }

  private Transfer outgoing(WorkRequest request, byte[] data, Memory remote) {
    if (data.length <= Nic.INLINE_BYTES && bench.oneIn(2)) {
      request.inline(MemorySegment.ofArray(data), 0, data.length);
      return new Transfer(request, data, null, remote);
    }
    Memory source = from.memory(data.length).fill(data);
    return new Transfer(source.scatter(request, bench.random), data, source, remote);
  }

  /** All of them work on one word, so one that ran twice or out of turn shows in the next. */
  private Transfer atomic(Opcode opcode, long id) {
    long old = counted;
    long operand = bench.random.nextLong();
    WorkRequest request = Nic.request();
    if (opcode == Opcode.FETCH_AND_ADD) {
      request.fetchAndAdd(id, counter.address(), counter.key(), operand);
      counted += operand;
    } else {
      boolean swaps = bench.random.nextBoolean();
      request.compareAndSwap(id, counter.address(), counter.key(), swaps ? old : ~old, operand);
      counted = swaps ? operand : old;
    }
    Memory result = from.memory(Long.BYTES);
    return new Transfer(result.addTo(request), Transfer.word(old), result, null);
  }

  void doom() {
    doomed = true;
  }

  /**
   * Takes away the memory at one end of a pending request, if there is one.
   *
   * @return whether that was at the sender
   */
  boolean loseMemory() {
    boolean local = bench.oneIn(2);
    List<Transfer> candidates =
        pending.stream()
            .filter(
                each -> each.data().length > 0 && (local ? each.local() : each.remote()) != null)
            .limit(3)
            .toList();
    if (!candidates.isEmpty()) {
      victim = bench.oneOf(candidates);
      Memory memory = local ? victim.local() : victim.remote();
      if (memory != null) {
        memory.takeAway(bench.oneIn(2));
      }
      if (local) {
        fate = WorkStatus.LOCAL_PROTECTION_ERROR;
      } else if (victim.request().opcode() == Opcode.SEND) {
        fate = WorkStatus.REMOTE_OPERATION_ERROR;
      } else {
        fate = WorkStatus.REMOTE_ACCESS_ERROR;
      }
    }
    return local;
  }

  void sent(Done done) {
    Transfer transfer = pending.poll();
    while (transfer != null && transfer.id() != done.id()) {
      Check.that(!transfer.request().isSignaled() && !sendsFailed, transfer + " was passed over");
      finish(transfer, WorkStatus.SUCCESS);
      transfer = pending.poll();
    }
    if (transfer == null) {
      throw new AssertionError("a request that is not pending ends: " + done);
    }
    boolean succeeded = done.status() == WorkStatus.SUCCESS;
    Check.that(!succeeded || transfer.request().isSignaled(), "an unsignaled request completes");
    finish(transfer, done.status());
  }

  private void finish(Transfer transfer, WorkStatus status) {
    if (sendsFailed) {
      Check.equal(transfer + ", behind a failure,", WorkStatus.FLUSHED, status);
    } else if (status == WorkStatus.SUCCESS) {
      transfer.expectPlaced();
    } else {
      sendsFailed = true;
      boolean cutOff = status == WorkStatus.RETRY_EXCEEDED || status == WorkStatus.FLUSHED;
      Check.that(
          (doomed && cutOff) || (transfer.equals(victim) && status == fate),
          transfer + " ended as " + status + " for no reason");
    }
    if (transfer.local() != null) {
      transfer.local().reuse();
    }
  }

  void received(Done done) {
    Transfer transfer = receives.poll();
    if (transfer == null || (RECEIVE | transfer.id()) != done.id()) {
      throw new AssertionError("a receive ends out of turn: " + done);
    }
    if (done.status() == WorkStatus.SUCCESS) {
      Check.that(!receivesFailed, "a receive succeeds behind one that has failed");
      Check.equal("the length of " + transfer, transfer.data().length, done.length());
      Check.equal("the immediate of " + transfer, transfer.immediate(), done.immediate());
      transfer.expectPlaced();
      return;
    }
    boolean lost = transfer.equals(victim) && fate == WorkStatus.REMOTE_OPERATION_ERROR;
    Check.that(
        done.status() == WorkStatus.FLUSHED
            ? doomed || victim != null
            : lost && done.status() == WorkStatus.LOCAL_PROTECTION_ERROR,
        "the receive of " + transfer + " ended as " + done.status() + " for no reason");
    Check.that(
        transfer.id() >= oldestUnconfirmed(), transfer + " has succeeded, and its receive has not");
    receivesFailed = true;
    if (transfer.remote() != null) {
      transfer.remote().reuse();
    }
  }

  private long oldestUnconfirmed() {
    return sendsFailed ? 0 : pending.isEmpty() ? nextId : pending.getFirst().id();
  }

  boolean hasReceives() {
    return !receives.isEmpty();
  }

  boolean hasFailed() {
    return sendsFailed;
  }

  /** Checks what only shows when all has ended. */
  void audit() {
    if (!sendsFailed) {
      Check.equal("the word that the atomics have changed", counted, counter.word());
    }
  }
}
