package dev.twinwire.sim;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;

/**
 * The real thread under a node's {@link SimThread}, which notices a wait on a plain {@link
 * CompletableFuture}.
 *
 * <p>A fork-join worker that is about to block on a future asks its pool for a spare thread, and a
 * pool that has none to spare calls its {@code saturate} predicate. So each carrier is the only
 * worker of a pool of its own. That is the one hook which the JDK offers without an agent or an
 * opened module. {@link Joins} and {@link Gets} take it from there.
 */
final class Carrier extends ForkJoinWorkerThread {
  final SimThread simulated;
  private final World world;

  /** Whether a join has been sent to look at its future again, and has not come back. */
  private boolean looking;

  /** Whether an interrupt has come that the program is not known to have seen. */
  private volatile boolean interruptUnseen;

  private Carrier(ForkJoinPool pool, World world, SimThread simulated) {
    super(pool);
    this.world = world;
    this.simulated = simulated;
    setName(simulated.name);
  }

  static Carrier start(World world, SimThread simulated, Runnable body) {
    AtomicReference<Carrier> started = new AtomicReference<>();
    ForkJoinPool pool =
        new ForkJoinPool(
            1,
            owner -> {
              started.set(new Carrier(owner, world, simulated));
              return started.get();
            },
            null,
            false,
            1,
            1,
            1,
            _ -> ((Carrier) currentThread()).beforeBlocking(),
            1,
            TimeUnit.DAYS);
    pool.execute(() -> {
      try {
        // The pool clears the flag of a worker that is interrupted before its first task.
        if (((Carrier) currentThread()).interruptUnseen) {
          currentThread().interrupt();
        }
        body.run();
      } finally {
        pool.shutdown();
      }
    });
    return Objects.requireNonNull(started.get());
  }

  boolean belongsTo(World asker) {
    return world.equals(asker);
  }

  boolean hasUnseenInterrupt() {
    return interruptUnseen;
  }

  void forgetInterrupt() {
    interruptUnseen = false;
  }

  /** Returns if the thread should block for real. */
  private boolean beforeBlocking() {
    boolean again = looking;
    looking = false;
    switch (again ? "join" : futureMethod()) {
      case "join" -> {
        world.scheduler.joins.await(simulated, again);
        looking = true;
        // Join ignores this: it looks at its future, and then returns or comes back here.
        throw Carrier.<RuntimeException>unchecked(new InterruptedException());
      }
      case "get" -> world.scheduler.gets.begin(simulated);
      default -> {}
    }
    return true;
  }

  /** A join that was made to look again ends by passing on the interrupt that it believes in. */
  @Override
  public void interrupt() {
    if (equals(currentThread()) && looking) {
      looking = false;
      world.scheduler.joins.onReturn(simulated);
      if (!interruptUnseen) {
        return;
      }
    }
    interruptUnseen = true;
    super.interrupt();
  }

  /** Names the method of a future that is blocking; empty if something else is. */
  private static String futureMethod() {
    return StackWalker.getInstance()
        .walk(frames ->
            frames
                .dropWhile(frame -> !frame.getMethodName().equals("managedBlock"))
                .skip(2)
                .findFirst()
                .filter(frame -> frame.getClassName().equals(CompletableFuture.class.getName()))
                .map(StackWalker.StackFrame::getMethodName)
                .orElse(""));
  }

  @SuppressWarnings("unchecked")
  private static <T extends Throwable> RuntimeException unchecked(Throwable thrown) throws T {
    throw (T) thrown;
  }
}
