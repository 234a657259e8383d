package dev.twinwire.sim.faults;

import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.WorkRequest;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** A queue pair that cuts a batch short where a trigger says so. */
final class FaultyQueuePair implements QueuePair {
  private final FaultyBackend faults;
  private final FaultyDevice device;
  private final QueuePair queuePair;
  private final int number;
  private final boolean atomics;

  FaultyQueuePair(FaultyBackend faults, FaultyDevice device, QueuePair queuePair) {
    this.faults = faults;
    this.device = device;
    this.queuePair = queuePair;
    this.number = queuePair.number();
    this.atomics = device.limits().has(Capability.ATOMICS);
  }

  QueuePair unwrap() {
    return queuePair;
  }

  @Override
  public int post(WorkRequest[] batch, int count) {
    for (int i = 0; !atomics && i < count; i++) {
      Opcode opcode = batch[i].opcode();
      if (opcode == Opcode.COMPARE_AND_SWAP || opcode == Opcode.FETCH_AND_ADD) {
        device.require(Capability.ATOMICS);
      }
    }
    int admitted = faults.posts().admit(count);
    return admitted == 0 ? 0 : queuePair.post(batch, admitted);
  }

  @Override
  public int postReceives(WorkRequest[] batch, int count) {
    int admitted = faults.receivePosts().admit(count);
    return admitted == 0 ? 0 : queuePair.postReceives(batch, admitted);
  }

  @Override
  public int number() {
    return queuePair.number();
  }

  @Override
  public int maxInlineBytes() {
    return queuePair.maxInlineBytes();
  }

  @Override
  public void connect(InetSocketAddress remote, byte[] privateData) {
    queuePair.connect(remote, privateData);
  }

  @Override
  public @Nullable InetSocketAddress localAddress() {
    return queuePair.localAddress();
  }

  @Override
  public boolean mayConnectAgain() {
    return queuePair.mayConnectAgain();
  }

  @Override
  public boolean isKeptUp() {
    return queuePair.isKeptUp();
  }

  @Override
  public void fail() {
    queuePair.fail();
  }

  @Override
  public void disconnect() {
    queuePair.disconnect();
  }

  @Override
  public void close() {
    queuePair.close();
    device.closed(this, number);
  }
}
