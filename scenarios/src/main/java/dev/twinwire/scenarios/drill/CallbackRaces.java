package dev.twinwire.scenarios.drill;

import static dev.twinwire.scenarios.drill.Rig.MILLISECOND;
import static dev.twinwire.scenarios.drill.Rig.PROMPTLY;
import static dev.twinwire.scenarios.drill.Rig.SECOND;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.twinwire.Inbox;
import dev.twinwire.SharedWorker;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Dice;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Races around the callbacks of one shared worker, whose requests all end without a peer. */
final class CallbackRaces {
  private final Rig rig;
  private final Dice dice;
  private final SharedWorker worker;

  CallbackRaces(Rig rig) {
    this.rig = rig;
    dice = rig.dice;
    worker = rig.context(settings -> settings).newSharedWorker();
  }

  private CompletableFuture<?> endingAfter(long nanos) {
    return worker.withTimeout(Duration.ofNanos(nanos)).discardAsync(0, Inbox.EXACT);
  }

  /** Threads keep submitting while the worker closes, and each request is refused or ended. */
  void lastRequests() throws Exception {
    boolean[] closed = {false};
    List<CompletableFuture<?>> futures = new ArrayList<>();
    Rig.Task submit =
        () -> {
          for (int i = 0; i < 60 && !closed[0]; i++) {
            futures.add(endingAfter(dice.of(0, 100 * SECOND)));
            rig.sleep(dice.magnitude(300) * 1000);
          }
        };
    Rig.Task query =
        () -> {
          try {
            for (int i = 0; i < 60; i++) {
              var _ = worker.peek(0, Inbox.ANY_TAG);
            }
          } catch (IllegalStateException e) {
            Check.mentions("closed", e.getMessage(), "the refusal of a query");
          }
        };
    rig.together(
        () -> {
          rig.sleep(dice.magnitude(500) * 1000);
          rig.within(PROMPTLY, "a close", worker::close);
          closed[0] = true;
        },
        submit,
        dice.oneIn(2) ? submit : query);
    Check.that(
        futures.stream().allMatch(CompletableFuture::isDone), "a close leaves no future pending");
  }

  /** Stages get time-outs before, during and after the worker's close. */
  void stages() throws Exception {
    CompletableFuture<?> request = endingAfter(dice.of(0, 10 * SECOND));
    Rig.Task limit =
        () -> {
          for (long left = dice.between(1, 4); left > 0; left--) {
            limitStages(request);
            rig.sleep(dice.of(0, 0, 20_000, 20 * MILLISECOND));
          }
        };
    rig.together(
        limit,
        dice.oneIn(2) ? limit : () -> {},
        () -> {
          rig.dawdle();
          worker.close();
        });
  }

  private void limitStages(CompletableFuture<?> request) {
    CompletableFuture<Object> patient = request.newIncompleteFuture();
    if (dice.oneIn(2)) {
      var _ = patient.orTimeout(dice.of(100 * SECOND, Long.MAX_VALUE), NANOSECONDS);
      rig.dawdle();
    }
    long timeout = dice.of(0, dice.magnitude(2000) * 1000, 2 * PROMPTLY);
    long due = rig.now() + timeout;
    request.<String>newIncompleteFuture().completeOnTimeout("late", timeout, NANOSECONDS).join();
    Check.that(rig.now() >= due && rig.now() < due + PROMPTLY, "a stage times out at its time");
    Check.that(patient.complete("early"), "a long time-out does not ring with a short one");
  }

  /** A callback sticks, the deputy steps in, and the callback comes back at any moment. */
  void deputy() throws Exception {
    rig.expectedErrors.add("a callback does not return");
    boolean comesBackEarly = dice.oneIn(2);
    boolean[] released = {false};
    CompletableFuture<?> stuck =
        endingAfter(PROMPTLY)
            .handle((_, _) -> {
              rig.guard(() -> stick(released));
              return true;
            });
    CompletableFuture<?> victim = endingAfter(100 * SECOND);
    rig.sleep(2 * PROMPTLY);
    rig.within(PROMPTLY, "statistics beside a stuck callback", worker::statistics);
    rig.within(
        Rig.CLOSE_TIMEOUT + 2 * SECOND,
        "a cancel behind a stuck callback",
        () -> victim.cancel(false));

    int count = (int) dice.between(2, 12);
    long nanos = dice.of(0, 20, 40) * MILLISECOND;
    List<Integer> edges = new ArrayList<>();
    List<CompletableFuture<?>> dependents = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int number = i;
      dependents.add(
          endingAfter(PROMPTLY)
              .handle((_, _) -> {
                edges.add(number);
                rig.sleep(nanos);
                return edges.add(number);
              }));
    }
    rig.sleep(comesBackEarly ? PROMPTLY - 5 * MILLISECOND + dice.magnitude(20 * MILLISECOND) : 0);
    released[0] = comesBackEarly;
    rig.together(() -> dependents.forEach(CompletableFuture::join), this::use);
    if (!comesBackEarly) {
      Check.equal(
          IntStream.range(0, 2 * count).mapToObj(i -> i / 2).toList(),
          edges,
          "the starts and ends of short callbacks beside a stuck one");
    }
    released[0] = true;
    if (dice.oneIn(2)) {
      rig.within(2 * SECOND, "a close as a callback comes back", worker::close);
    } else {
      stuck.join();
      rig.within(PROMPTLY, "the worker's use after the deputy", this::use);
    }
    stuck.join();
  }

  private void stick(boolean[] released) {
    for (long start = rig.now(); !released[0]; ) {
      rig.sleep(rig.now() - start < SECOND ? 100 * MILLISECOND : 10 * MILLISECOND);
    }
    try {
      for (long left = dice.below(4); left > 0; left--) {
        Check.that(worker.peek(0, Inbox.ANY_TAG) == null, "no message has come");
      }
    } catch (IllegalStateException closed) {
      Check.mentions("closed", closed.getMessage(), "the refusal of a callback that has come back");
    }
  }

  private void use() {
    for (int i = 0; i < 3; i++) {
      worker.allocate(64).close();
      endingAfter(0).handle((_, _) -> true).join();
    }
  }
}
