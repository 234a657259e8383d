package dev.twinwire.scenarios.pipe;

import java.nio.ByteBuffer;
import java.util.SplittableRandom;

/**
 * One direction of a connection: the bytes that have been written and not yet read. Positions count
 * from the stream's start, and {@code read <= arrived <= written}.
 *
 * <p>A call is short only for a reason that a kernel could have. After a short write the stream is
 * full, and after a short read the rest has not come, until an event of the simulation says so.
 *
 * <p>Cuts and tiny buffers stand for microseconds. They would cost a process that polls rarely one
 * poll each, which no kernel does to it, so a slow process gets whole calls and ordinary buffers.
 */
final class ByteStream {
  private static final int[] CAPACITIES = {
    1, 24, 100, 700, 4 << 10, 4 << 10, 20 << 10, 64 << 10, 64 << 10, 300 << 10, 1 << 20, 6 << 20
  };
  private static final int[] LATENCIES_NANOS = {200, 2_000, 2_000, 10_000, 40_000};

  /** A buffer doubles after being full this often in a row, as a kernel's does. */
  private static final int FULL_TIMES_TO_GROW = 6;

  private static final int MOST_GROWN_BYTES = 256 << 10;

  /** The least for a slow path or process, whose round trips would add up to any time-out. */
  private static final int ORDINARY_CAPACITY = 64 << 10;

  private final PipeNetwork network;
  private final MemoryPipe from;
  private final MemoryPipe to;
  private final SplittableRandom random;
  private final Cutter writes;
  private final Cutter reads;
  private final int usualCapacity;
  private final int latencyNanos;

  private byte[] bytes = {};

  /** Where in the array the first unread byte is. */
  private int head;

  private long read;
  private long arrived;
  private long written;

  /** No byte from here on arrives. The connection breaks when one would have. */
  private long breaksAt = Long.MAX_VALUE;

  private int capacity;
  private int timesFull;
  private boolean full;
  private boolean awaitsReader;
  private boolean watching;
  private boolean withheld;
  private boolean ended;
  private boolean endArrived;

  ByteStream(PipeNetwork network, MemoryPipe from, MemoryPipe to) {
    this.network = network;
    this.from = from;
    this.to = to;
    random = network.random();
    writes = new Cutter(random);
    reads = new Cutter(random);
    usualCapacity =
        Math.max(network.wholeWriteBytes(), CAPACITIES[random.nextInt(CAPACITIES.length)]);
    capacity = usualCapacity;
    latencyNanos = LATENCIES_NANOS[random.nextInt(LATENCIES_NANOS.length)];
  }

  boolean isWritable() {
    return !full;
  }

  boolean isReadable() {
    return hasUnread() ? !withheld : endArrived;
  }

  boolean hasUnread() {
    return arrived > read;
  }

  boolean isAtEnd() {
    return endArrived && !hasUnread();
  }

  int write(ByteBuffer source) {
    int wanted = source.remaining();
    if (full || wanted == 0) {
      return 0;
    }
    int held = (int) (written - read);
    int fitting = Math.clamp((long) capacity() - held, 0, wanted);
    int taken = 0;
    if (fitting > 0) {
      makeRoom(held, fitting);
      source.get(source.position(), bytes, head + held, fitting);
      boolean mayCut = wanted > network.wholeWriteBytes() && !from.station().isSlow();
      taken = writes.take(bytes, head + held, fitting, mayCut);
      source.position(source.position() + taken);
    }
    if (taken > 0) {
      written += taken;
      long upTo = written;
      send(() -> arrive(upTo));
    }
    full = taken < wanted;
    if (taken < fitting) {
      network.after(latency(), this::open);
    } else if (full) {
      awaitsReader = true;
      watchReader();
      if (++timesFull % FULL_TIMES_TO_GROW == 0 && capacity < MOST_GROWN_BYTES) {
        capacity *= 2;
      }
    } else if (held == 0) {
      capacity = usualCapacity;
    }
    return taken;
  }

  private int capacity() {
    boolean slow =
        from.station().isSlow()
            || to.station().isSlow()
            || network.path(from.station(), to.station()).delayNanos > 0;
    return network.withinLimits(Math.max(capacity, slow ? ORDINARY_CAPACITY : 0));
  }

  /** Lets the writer go on if the reader turns out to be slow, and the buffer therefore grows. */
  private void watchReader() {
    if (!watching && capacity() < ORDINARY_CAPACITY) {
      watching = true;
      network.after(
          2 * Station.SLOW_NANOS,
          () -> {
            watching = false;
            if (awaitsReader && written - read < capacity()) {
              awaitsReader = false;
              open();
            } else if (awaitsReader && to.station().isStirred() && !to.station().isSlow()) {
              watchReader();
            }
          });
    }
  }

  private void makeRoom(int held, int more) {
    if (head + held + more > bytes.length) {
      byte[] target = 2 * (held + more) > bytes.length ? new byte[2 * (held + more)] : bytes;
      System.arraycopy(bytes, head, target, 0, held);
      bytes = target;
      head = 0;
    }
  }

  private void open() {
    full = false;
    from.changed();
  }

  private void arrive(long upTo) {
    long reach = Math.min(upTo, written);
    if (Math.min(reach, breaksAt) > arrived) {
      arrived = Math.min(reach, breaksAt);
      to.dataArrived();
    }
    if (reach > breaksAt && !endArrived) {
      from.resetArrived();
      if (random.nextBoolean()) {
        to.resetArrived();
      } else {
        endArrived = true;
        to.changed();
      }
    }
  }

  /** Has the connection break after so many more bytes, with a FIN or a reset for the reader. */
  void breakAfter(long count) {
    breaksAt = arrived + count;
  }

  int read(ByteBuffer target) {
    int fitting = withheld ? 0 : (int) Math.min(arrived - read, target.remaining());
    if (fitting == 0) {
      return 0;
    }
    int taken = reads.take(bytes, head, fitting, !to.station().isSlow());
    target.put(bytes, head, taken);
    head += taken;
    read += taken;
    if (taken < fitting) {
      withheld = true;
      network.after(latency(), this::release);
    }
    if (awaitsReader && taken > 0) {
      awaitsReader = false;
      network.after(latency(), this::open);
    }
    return taken;
  }

  private void release() {
    withheld = false;
    to.changed();
  }

  /** Sends FIN behind what has been written. */
  void end() {
    if (!ended) {
      ended = true;
      long upTo = written;
      send(() -> {
        arrive(upTo);
        endArrived |= arrived == upTo;
        to.changed();
      });
    }
  }

  /** Sends a reset. What the receiver's half of the buffers has no room for is lost. */
  void reset() {
    written = Math.clamp(read + capacity() / 2, arrived, written);
    send(() -> {
      arrive(written);
      to.resetArrived();
    });
  }

  /** Loses what has not arrived, from any byte on. */
  void tear() {
    written = random.nextLong(arrived, written + 1);
  }

  private void send(Runnable arrival) {
    network.send(from.station(), to.station(), latency(), arrival);
  }

  private long latency() {
    return random.nextInt(latencyNanos);
  }
}
