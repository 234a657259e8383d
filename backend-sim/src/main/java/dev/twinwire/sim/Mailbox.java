package dev.twinwire.sim;

import java.util.ArrayDeque;
import java.util.function.BooleanSupplier;

/** Delivers rare messages, those of connection management, in order and after a random time. */
final class Mailbox extends Task {
  private record Letter(long due, Runnable delivery) {}

  private final World world;
  private final BooleanSupplier blocked;
  private final ArrayDeque<Letter> letters = new ArrayDeque<>(2);

  Mailbox(World world, BooleanSupplier blocked) {
    this.world = world;
    this.blocked = blocked;
  }

  void send(long extraNanos, Runnable delivery) {
    long delay = world.pace.nanos(Pace.Stage.CONNECTION) + extraNanos;
    letters.add(new Letter(world.now() + delay, delivery));
    if (!isPending()) {
      world.schedule(this, letters.element().due() - world.now());
    }
  }

  @Override
  void run() {
    Letter letter = letters.remove();
    if (!letters.isEmpty()) {
      world.schedule(this, letters.element().due() - world.now());
    }
    world.progress();
    letter.delivery().run();
  }

  @Override
  boolean isBlocked() {
    return blocked.getAsBoolean();
  }

  @Override
  boolean promisesChange() {
    return true;
  }
}
