package dev.twinwire.core.memory;

import dev.twinwire.spi.Host;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Native memory for bodies that the application keeps, and that only the collector frees.
 *
 * <p>At the JVM's limit of direct memory, allocating such memory runs a collection and then sleeps
 * for up to half a second. So the worker's thread never does it: it takes small bodies from a
 * stock, and orders the others, and the stock, from the host's helper threads.
 *
 * <p>A collection therefore holds up only the calls that need such memory. The stock takes up to 3
 * MiB.
 */
public final class KeptMemory {
  private static final int SMALLEST_SHIFT = 6;
  private static final int LARGEST_STOCKED = 1 << 16;
  private static final int MOST_STOCKED = 256;
  private static final int MOST_STOCKED_BYTES = 1 << 18;

  /** Segments that a helper is asked for. */
  public static final class Order {
    private final long length;
    private final int count;
    private final Consumer<Order> onDone;
    private final List<MemorySegment> made = new ArrayList<>();
    private volatile boolean withdrawn;
    private volatile boolean done;
    private boolean told;

    private Order(long length, int count, Consumer<Order> onDone) {
      this.length = length;
      this.count = count;
      this.onDone = onDone;
    }

    public long length() {
      return length;
    }

    public boolean isDone() {
      return done;
    }

    /** Returns whether {@link #poll} has told of it. */
    public boolean isTold() {
      return told;
    }

    /** Returns the memory of an order that is done; null if the JVM had none. */
    public @Nullable MemorySegment result() {
      return made.isEmpty() ? null : made.getFirst();
    }

    public void withdraw() {
      withdrawn = true;
    }
  }

  private final Host host;
  private final Runnable wake;
  private final Thread owner = Thread.currentThread();
  private final Queue<Order> finished = new ConcurrentLinkedQueue<>();

  /** Two, so that a large body which the JVM has no room for does not hold up the small ones. */
  private final Helper small = new Helper();

  private final Helper large = new Helper();
  private final @Nullable Stock[] stocks = new Stock[classOf(LARGEST_STOCKED) + 1];

  /** {@code wake} ends the worker's sleep, from any thread. */
  public KeptMemory(Host host, Runnable wake) {
    this.host = host;
    this.wake = wake;
  }

  /** Returns memory if it is at hand. */
  public @Nullable MemorySegment take(long length) {
    if (length == 0 || length > LARGEST_STOCKED) {
      return length == 0 ? Payload.EMPTY : null;
    }
    int sizeClass = classOf(length);
    Stock stock = stocks[sizeClass];
    if (stock == null) {
      stock = new Stock(sizeOf(sizeClass));
      stocks[sizeClass] = stock;
    }
    MemorySegment memory = stock.take();
    return memory == null ? null : memory.asSlice(0, length);
  }

  /** Orders memory. The order may be done at once; either way {@link #poll} tells of it later. */
  public Order order(long length, Runnable onDone) {
    Order order = new Order(length, 1, _ -> onDone.run());
    (length > LARGEST_STOCKED ? large : small).submit(order);
    return order;
  }

  /** Tells of the orders that are done, and returns how many. */
  public int poll() {
    int count = 0;
    for (Order order = finished.poll(); order != null; order = finished.poll()) {
      order.told = true;
      order.onDone.accept(order);
      count++;
    }
    return count;
  }

  /** There are two classes for each power of two: 64, 96, 128, 192 bytes and so on. */
  private static int classOf(long length) {
    int sizeClass = 2 * (Long.SIZE - Long.numberOfLeadingZeros((length - 1) >>> SMALLEST_SHIFT));
    return sizeClass > 0 && length <= sizeOf(sizeClass - 1) ? sizeClass - 1 : sizeClass;
  }

  private static int sizeOf(int sizeClass) {
    return (2 + sizeClass % 2) << (SMALLEST_SHIFT - 1 + sizeClass / 2);
  }

  /** Segments of one size. It doubles each time that it is refilled, so rare sizes cost little. */
  private final class Stock {
    private final Queue<MemorySegment> ready = new ArrayDeque<>();
    private final int size;
    private int wanted = 1;
    private boolean refilling;

    Stock(int size) {
      this.size = size;
    }

    @Nullable MemorySegment take() {
      MemorySegment memory = ready.poll();
      if (!refilling && 2 * ready.size() < wanted) {
        refilling = true;
        wanted = Math.min(2 * wanted, Math.min(MOST_STOCKED, MOST_STOCKED_BYTES / size));
        small.submit(new Order(size, wanted - ready.size(), this::refill));
      }
      return memory;
    }

    private void refill(Order order) {
      refilling = false;
      ready.addAll(order.made);
    }
  }

  /** Fills orders one after the other, and has a thread only while there are any. */
  private final class Helper implements Runnable {
    private final Queue<Order> orders = new ConcurrentLinkedQueue<>();
    private final AtomicInteger open = new AtomicInteger();

    void submit(Order order) {
      orders.add(order);
      if (open.getAndIncrement() == 0) {
        try {
          host.offload(this);
        } catch (OutOfMemoryError noThread) {
          fill(0);
        }
      }
    }

    @Override
    public void run() {
      fill(Long.MAX_VALUE);
    }

    /**
     * A failure stands for all that are as long and were waiting then, or each would take as long.
     */
    private void fill(long refusedLength) {
      int doomed = refusedLength == 0 ? Integer.MAX_VALUE : 0;
      long refused = refusedLength;
      do {
        Order order = orders.remove();
        boolean hopeless = doomed-- > 0 && order.length >= refused;
        if (!hopeless && !order.withdrawn && !allocate(order)) {
          refused = order.length;
          doomed = open.get() - 1;
        }
        doomed = Math.max(0, doomed);
        order.done = true;
        finished.add(order);
        if (!Thread.currentThread().equals(owner)) {
          wake.run();
        }
      } while (open.decrementAndGet() > 0);
    }

    private static boolean allocate(Order order) {
      try {
        while (order.made.size() < order.count) {
          order.made.add(Arena.ofAuto().allocate(order.length, Long.BYTES));
        }
        return true;
      } catch (OutOfMemoryError e) {
        return false;
      }
    }
  }
}
