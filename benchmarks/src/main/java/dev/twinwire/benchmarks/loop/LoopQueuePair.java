package dev.twinwire.benchmarks.loop;

import dev.twinwire.spi.Event;
import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.WorkRequest;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.Objects;

/** Carries work out during the post. A send that finds no receive is refused, to be tried again. */
final class LoopQueuePair implements QueuePair {
  @SuppressWarnings("restricted") // A device reaches memory by its address.
  private static final MemorySegment ALL = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

  private final LoopDevice device;
  private final int number;
  private final int inlineBytes;
  private final LoopCompletions completions;
  private final LoopReceives receives;
  private LoopQueuePair peer = this;
  private boolean failed;

  LoopQueuePair(LoopDevice device, int number, QueuePairSpec spec) {
    this.device = device;
    this.number = number;
    inlineBytes = spec.inlineBytes();
    completions = (LoopCompletions) spec.sendCompletions();
    receives = (LoopReceives) Objects.requireNonNull(spec.sharedReceiveQueue());
  }

  void join(LoopQueuePair other) {
    peer = other;
    other.peer = this;
  }

  @Override
  public int number() {
    return number;
  }

  @Override
  public int maxInlineBytes() {
    return inlineBytes;
  }

  @Override
  public void connect(InetSocketAddress remote, byte[] privateData) {
    device.connect(this, privateData);
  }

  @Override
  public int post(WorkRequest[] batch, int count) {
    for (int i = 0; i < count; i++) {
      WorkRequest work = batch[i];
      if (failed || peer.failed) {
        fail();
        completions.add(work.id(), number, LoopCompletions.FLUSHED);
      } else if (!carryOut(work)) {
        return i;
      } else if (work.isSignaled()) {
        completions.add(work.id(), number, 0);
      }
    }
    return count;
  }

  private boolean carryOut(WorkRequest work) {
    Opcode opcode = work.opcode();
    if (opcode == Opcode.SEND) {
      if (receives.isEmpty()) {
        return false;
      }
      int length = gather(work, receives.take());
      completions.add(receives.take(), peer.number, length);
    } else if (opcode == Opcode.WRITE) {
      gather(work, work.remoteAddress());
    } else if (opcode != Opcode.PROBE) {
      throw new UnsupportedOperationException("the loop device has no " + opcode);
    }
    return true;
  }

  private static int gather(WorkRequest work, long target) {
    if (work.isInline()) {
      MemorySegment.copy(
          work.inlineMemory(), work.inlineOffset(), ALL, target, work.inlineLength());
      return work.inlineLength();
    }
    int length = 0;
    for (int i = 0; i < work.entries(); i++) {
      MemorySegment.copy(ALL, work.address(i), ALL, target + length, work.length(i));
      length += work.length(i);
    }
    return length;
  }

  @Override
  public int postReceives(WorkRequest[] batch, int count) {
    throw new UnsupportedOperationException("the loop device has only a shared receive queue");
  }

  @Override
  public void fail() {
    if (!failed) {
      failed = true;
      device.report(new Event.LastReceiveReached(number));
    }
  }

  @Override
  public void disconnect() {
    fail();
    if (!peer.failed) {
      device.report(new Event.Disconnected(peer.number));
    }
  }

  @Override
  public void close() {
    failed = true;
  }
}
