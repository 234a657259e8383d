package dev.twinwire.sim;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.CompletionQueue;
import dev.twinwire.spi.Device;
import dev.twinwire.spi.Domain;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.Host;
import dev.twinwire.spi.Mapping;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.QueuePairSpec;
import dev.twinwire.spi.Region;
import dev.twinwire.spi.Waiter;
import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.spi.WorkRequest;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.EnumSet;
import java.util.Set;

/** One end of a connection for tests, with a registered buffer. */
final class End {
  static final int BYTES = 16 << 10;
  static final int PORT = 7;
  static final byte[] NO_DATA = {};
  static final Set<Access> ALL = EnumSet.allOf(Access.class);

  final SimNode node;
  final Device device;
  final Domain domain;
  final CompletionQueue completions;
  final QueuePair queuePair;
  final Mapping mapping;
  final MemorySegment memory;
  final Region region;

  End(SimNode node) {
    this.node = node;
    device = node.backend().open(null);
    domain = device.createDomain();
    completions = device.createCompletionQueue(64);
    queuePair = domain.createQueuePair(spec().build());
    mapping = node.backend().host().map(BYTES);
    memory = mapping.segment();
    region = domain.register(memory, ALL);
  }

  static Waiter forEver(String what) {
    return new Waiter() {
      @Override
      public String describe() {
        return what;
      }

      @Override
      public boolean hasDeadline() {
        return false;
      }
    };
  }

  QueuePairSpec.Builder spec() {
    return QueuePairSpec.builder(completions).sendDepth(8).receiveDepth(8);
  }

  void dial(SimNode target) {
    queuePair.connect(new InetSocketAddress(target.address(), PORT), NO_DATA);
  }

  void acceptNext() {
    ((Event.ConnectRequested) awaitEvent()).request().accept(queuePair, NO_DATA);
  }

  int post(WorkRequest request) {
    return queuePair.post(new WorkRequest[] {request}, 1);
  }

  int send(long id, int bytes) {
    return send(id, region, bytes);
  }

  int send(long id, Region from, int bytes) {
    return post(new WorkRequest(1).send(id).add(from.address(), bytes, from.localKey()));
  }

  int write(long id, Region target, int bytes) {
    return post(
        new WorkRequest(1)
            .write(id, target.address(), target.remoteKey())
            .add(region.address(), bytes, region.localKey()));
  }

  int receive(long id) {
    WorkRequest request =
        new WorkRequest(1).receive(id).add(region.address(), BYTES, region.localKey());
    return queuePair.postReceives(new WorkRequest[] {request}, 1);
  }

  WorkCompletion poll() {
    WorkCompletion[] one = WorkCompletion.array(1);
    return completions.poll(one) == 1 ? one[0] : null;
  }

  Event pollEvent() {
    return device.pollEvent(0);
  }

  WorkCompletion awaitCompletion() {
    while (true) {
      completions.arm();
      WorkCompletion completion = poll();
      if (completion != null) {
        return completion;
      }
      device.await(Host.UNLIMITED, forEver("a completion on " + node));
    }
  }

  Event awaitEvent() {
    while (true) {
      Event event = pollEvent();
      if (event != null) {
        return event;
      }
      device.await(Host.UNLIMITED, forEver("an event on " + node));
    }
  }
}
