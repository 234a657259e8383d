package dev.twinwire.sim;

import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Tells the {@link RunObserver}s what happens. */
final class Observers {
  private final World world;
  private final List<RunObserver> all = new CopyOnWriteArrayList<>();
  private long requests;

  Observers(World world) {
    this.world = world;
  }

  void add(RunObserver observer) {
    all.add(observer);
  }

  boolean isEmpty() {
    return all.isEmpty();
  }

  /** Needs the world's monitor. */
  void tell(Consumer<RunObserver> news) {
    if (!world.isClosed()) {
      all.forEach(observer -> world.callOut("an observer", () -> news.accept(observer)));
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The dependent only repeats the outcome.
  void onRequest(SimProcess process, Supplier<String> subject, CompletionStage<?> outcome) {
    if (isEmpty()) {
      return;
    }
    String text = subject.get();
    long id;
    synchronized (world) {
      id = requests++;
      tell(observer -> observer.onRequest(process.node, id, text));
    }
    outcome.handle((_, failure) -> {
      synchronized (world) {
        world.scheduler.identify();
        tell(observer -> observer.onOutcome(process.node, id, failure));
      }
      return true;
    });
  }

  /** Reports the calling thread's stack. Needs no monitor. */
  void onForeignThread(Supplier<String> what) {
    if (!isEmpty() && !world.isClosed()) {
      Throwable where = new Throwable(what.get());
      all.forEach(observer -> observer.onForeignThread(where));
    }
  }
}
