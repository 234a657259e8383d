package dev.twinwire.scenarios.shared;

import dev.twinwire.Right;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedWorker;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Set;
import java.util.function.Supplier;

/** Makes the mistakes that a shared worker must refuse at the call, and that change nothing. */
@SuppressWarnings("FutureReturnValueIgnored") // These calls throw, and so return no future.
final class Guards {
  private static final MemorySegment ANY = MemorySegment.ofArray(new byte[1]);
  private static final MemorySegment CLOSED = closed();

  private Guards() {}

  /** For a callback of the worker, with memory that is confined to another thread. */
  static void check(Model model, Member member, MemorySegment foreign) {
    SharedWorker worker = member.worker;
    refuse(
        model,
        member,
        IllegalArgumentException.class,
        () -> worker.withTimeout(Duration.ofNanos(-1)),
        () -> worker.reconnecting(" ", Model.PORT),
        () -> worker.reconnecting("b", 0),
        () -> worker.reconnecting("b", 1 << 16),
        () -> worker.reconnecting("b", Model.PORT, new byte[4097]));
    refuse(
        model,
        member,
        IllegalStateException.class,
        member.context::newSharedWorker,
        () -> worker.receiveAsync(0, CLOSED),
        () -> worker.expose(CLOSED, Set.of(Right.READ)));
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment own = arena.allocate(1);
      refuse(
          model,
          member,
          WrongThreadException.class,
          () -> worker.receiveAsync(0, own),
          () -> worker.receiveAsync(0, foreign));
    }
    Arena arena = worker.newArena();
    refuse(
        model,
        member,
        IllegalArgumentException.class,
        () -> arena.allocate(-1, 1),
        () -> arena.allocate(1, 3),
        () -> arena.allocate(1, 8192));
    arena.close();
    refuse(model, member, IllegalStateException.class, () -> arena.allocate(1));
  }

  static void check(Model model, End end) {
    SharedEndpoint endpoint = end.endpoint();
    refuse(
        model,
        end.member,
        IllegalArgumentException.class,
        () -> endpoint.callAsync(-1, ANY, ANY.asReadOnly()));
    refuse(model, end.member, IllegalStateException.class, () -> endpoint.sendAsync(0, CLOSED));
  }

  private static void refuse(
      Model model, Member member, Class<? extends Throwable> expected, Supplier<?>... calls) {
    for (Supplier<?> call : calls) {
      var _ =
          model.misuse(
              member,
              expected,
              () -> {
                var _ = call.get();
              });
    }
  }

  private static MemorySegment closed() {
    try (Arena arena = Arena.ofShared()) {
      return arena.allocate(1);
    }
  }
}
