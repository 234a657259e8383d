package dev.twinwire.scenarios.trial;

import dev.twinwire.scenarios.conformance.Check;
import dev.twinwire.spi.Access;
import dev.twinwire.spi.Event;
import dev.twinwire.spi.QueuePair;
import dev.twinwire.spi.Window;
import dev.twinwire.spi.WorkStatus;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A peer's one-sided requests at the edges of keys, ranges and rights, against a model of the
 * device's memory. The first that the model refuses must be refused, with nothing behind it done.
 */
final class Serving {
  private static final int CONNECTIONS = 16;
  private static final int MOST_REQUESTS = 8;
  private static final List<Access> RIGHTS =
      List.of(Access.REMOTE_READ, Access.REMOTE_WRITE, Access.REMOTE_ATOMIC);

  /** A region, and the bytes that it must hold. */
  private record Modelled(Memory memory, ByteBuffer bytes) {}

  /** What a key allows this connection; nothing if its rights are empty. */
  private record Grant(Modelled region, int key, int offset, int length, Set<Access> rights) {
    long address() {
      return region.memory().address() + offset;
    }
  }

  private final Bench bench;
  private final Nic nic;
  private final List<Modelled> regions = new ArrayList<>();
  private final List<Grant> grants = new ArrayList<>();

  Serving(Bench bench) {
    this.bench = bench;
    nic = bench.nic();
  }

  void run() {
    for (int i = 0; i < CONNECTIONS; i++) {
      QueuePair queuePair = nic.queuePair();
      Puppet puppet = Puppet.connectedTo(bench, nic, queuePair);
      List<Grant> earlier = List.copyOf(grants);
      List<Grant> own = grant(queuePair);
      int done = 0;
      while (done < MOST_REQUESTS && request(puppet, done, pick(own, earlier))) {
        puppet.expectAcknowledged(++done);
      }
      puppet.close();
      nic.take(Event.Disconnected.class);
      nic.expectNothing();
      regions.forEach(each -> each.memory().expect("a peer's target", each.bytes().array()));
    }
  }

  private Grant pick(List<Grant> own, List<Grant> earlier) {
    return bench.oneOf(earlier.isEmpty() || !bench.oneIn(5) ? own : earlier);
  }

  /** Returns a new region and a window on it, and keeps what they allow later connections. */
  private List<Grant> grant(QueuePair queuePair) {
    byte[] bytes = bench.noise(bench.oneOf(32, 60, 256));
    Set<Access> rights = rights();
    Set<Access> all = EnumSet.of(Access.LOCAL_WRITE, Access.BIND_WINDOW);
    all.addAll(rights);
    Memory memory = nic.memory(bytes.length, all).fill(bytes);
    Modelled region = new Modelled(memory, ByteBuffer.wrap(bytes).order(ByteOrder.nativeOrder()));
    regions.add(region);
    Grant whole = new Grant(region, memory.key(), 0, bytes.length, rights);
    if (bench.oneIn(8)) {
      memory.region.close();
      grants.add(revoked(whole));
      return List.of(grants.getLast());
    }
    Set<Access> windowRights = rights();
    Window window = nic.window(memory, 8, bytes.length - 16, windowRights);
    Grant part = new Grant(region, window.remoteKey(), 8, bytes.length - 16, windowRights);
    grants.add(whole);
    grants.add(revoked(part));
    if (bench.oneIn(8)) {
      return List.of(whole, revoked(part));
    }
    nic.post(queuePair, Nic.request().bind(1, window));
    nic.expect(1, WorkStatus.SUCCESS);
    if (bench.oneIn(8)) {
      window.close();
      return List.of(whole, revoked(part));
    }
    return List.of(whole, part);
  }

  private static Grant revoked(Grant grant) {
    return new Grant(grant.region(), grant.key(), grant.offset(), grant.length(), Set.of());
  }

  private Set<Access> rights() {
    return Set.copyOf(RIGHTS.stream().filter(_ -> !bench.oneIn(6)).toList());
  }

  /** Makes a request that is right, or wrong in one respect; returns whether it was served. */
  private boolean request(Puppet puppet, int sequence, Grant grant) {
    Access right = bench.oneOf(RIGHTS);
    boolean atomic = right == Access.REMOTE_ATOMIC;
    int length = atomic ? Long.BYTES : bench.oneOf(0, 1, 7, grant.length() - 1, grant.length());
    int step = atomic ? Long.BYTES : 1;
    long last = (grant.length() - length) / step * (long) step;
    long offset = bench.oneIn(2) ? 0 : last;
    int key = grant.key();
    switch (bench.random.nextInt(24)) {
      case 0 -> offset = -step;
      case 1, 2 -> offset = last + step;
      case 3, 7, 8 -> offset = bench.oneOf(farOffsets(grant));
      case 4 -> key ^= 1 << bench.random.nextInt(Integer.SIZE);
      case 5 -> offset += atomic ? bench.oneOf(1, 2, 4) : 0;
      case 6 -> length += atomic || length == 0 ? 0 : (int) (last - offset) + 1;
      default -> {}
    }
    boolean allowed =
        key == grant.key()
            && grant.rights().contains(right)
            && offset >= 0
            && offset <= grant.length() - length;
    Attempt attempt = new Attempt(puppet, sequence, grant, offset, key);
    if (atomic) {
      return attempt.atomic(allowed);
    }
    // A request for no bytes touches nothing, so its key does not matter.
    return right == Access.REMOTE_READ
        ? attempt.read(length, allowed || length == 0)
        : attempt.write(length, allowed || length == 0);
  }

  /** Returns offsets at which a careless sum or cast comes out right. */
  private static List<Long> farOffsets(Grant grant) {
    return Stream.of(
            1L << 32, Long.MIN_VALUE, Long.MAX_VALUE - 7 - grant.address(), -grant.address())
        .toList();
  }

  /** One request on its way. */
  private final class Attempt {
    private final Puppet puppet;
    private final int sequence;
    private final Grant grant;
    private final long offset;
    private final int key;

    Attempt(Puppet puppet, int sequence, Grant grant, long offset, int key) {
      this.puppet = puppet;
      this.sequence = sequence;
      this.grant = grant;
      this.offset = offset;
      this.key = key;
    }

    private WireFrame frame(int type) {
      return new WireFrame(type).sequence(sequence).target(grant.address() + offset, key);
    }

    private int at() {
      return grant.offset() + (int) offset;
    }

    boolean write(int length, boolean allowed) {
      byte[] data = bench.noise(length);
      puppet.send(frame(WireFrame.WRITE).payload(data));
      if (allowed && length > 0) {
        grant.region().bytes().put(at(), data);
      }
      return allowed || expectRefusal(WireFrame.BAD_ACCESS);
    }

    boolean read(int length, boolean allowed) {
      puppet.send(frame(WireFrame.READ).length(length));
      if (allowed && length > 0) {
        byte[] data = Arrays.copyOfRange(grant.region().bytes().array(), at(), at() + length);
        puppet.expect(new WireFrame(WireFrame.READ_DATA).acknowledged(sequence).payload(data));
      }
      return allowed || expectRefusal(WireFrame.BAD_ACCESS);
    }

    boolean atomic(boolean allowed) {
      boolean aligned = offset % Long.BYTES == 0;
      ByteBuffer bytes = grant.region().bytes();
      long old = allowed && aligned ? bytes.getLong(at()) : 0;
      long value = bench.random.nextLong();
      boolean adds = bench.oneIn(2);
      long expected = bench.oneIn(2) ? old : old ^ (1L << bench.random.nextInt(Long.SIZE));
      puppet.send(
          adds
              ? frame(WireFrame.FETCH_AND_ADD).operands(value, 0)
              : frame(WireFrame.COMPARE_AND_SWAP).operands(expected, value));
      if (!allowed || !aligned) {
        return expectRefusal(aligned ? WireFrame.BAD_ACCESS : WireFrame.INVALID_REQUEST);
      }
      bytes.putLong(at(), adds ? old + value : expected == old ? value : old);
      puppet.expect(new WireFrame(WireFrame.ATOMIC_DATA).acknowledged(sequence).operands(old, 0));
      return true;
    }

    /** Sends a sound write behind the request, and returns false. */
    private boolean expectRefusal(int reason) {
      Memory bystander = nic.memory(1);
      puppet.send(
          new WireFrame(WireFrame.WRITE)
              .sequence(sequence + bench.oneOf(0, 1))
              .target(bystander.address(), bystander.key())
              .payload(new byte[] {1}));
      puppet.expect(new WireFrame(WireFrame.REFUSED).acknowledged(sequence).reason(reason));
      nic.take(Event.QueuePairFailed.class);
      puppet.flush().expectNoFrame();
      bystander.expect("the target of a write behind a refusal", new byte[1]);
      Check.equal("requests acknowledged after a refusal", sequence, puppet.acknowledged());
      return false;
    }
  }
}
