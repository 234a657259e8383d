package dev.twinwire.testkit.tutorial;

import static dev.twinwire.testkit.tutorial.Protocol.ADD;
import static dev.twinwire.testkit.tutorial.Protocol.BACKUP_PORT;
import static dev.twinwire.testkit.tutorial.Protocol.LOAD;
import static dev.twinwire.testkit.tutorial.Protocol.PORT;
import static dev.twinwire.testkit.tutorial.Protocol.STORE;
import static dev.twinwire.testkit.tutorial.Protocol.callUntilAnswered;

import dev.twinwire.SharedCall;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import dev.twinwire.testkit.tutorial.Protocol.Entry;
import java.util.concurrent.ExecutorService;

/** Serves the register from memory, one addition at a time. The tutorial has three versions. */
@SuppressWarnings("FutureReturnValueIgnored") // An addition fails only when its process ends.
abstract class Primary {
  SharedEndpoint backup;
  Entry state;

  abstract Entry add(SharedCall call, Entry addition) throws InterruptedException;

  // doc:begin tutorial-primary
  void start(Twinwire twinwire) throws InterruptedException {
    SharedWorker worker = twinwire.newSharedWorker();
    backup = worker.reconnecting("backup", BACKUP_PORT);
    state = callUntilAnswered(backup, LOAD, new Entry(0, 0));

    ExecutorService inOrder = twinwire.newScheduledExecutor(1);
    worker.handle(ADD, call -> inOrder.submit(() -> state = add(call, Entry.of(call.body()))));
    worker.listen(PORT);
  }

  // doc:end

  /** Applies a retry twice. */
  static final class Forgetful extends Primary {
    // doc:begin tutorial-forgetful
    @Override
    Entry add(SharedCall call, Entry addition) throws InterruptedException {
      Entry next = new Entry(addition.id(), state.value() + addition.value());
      callUntilAnswered(backup, STORE, next);
      call.reply(next.segment());
      return next;
    }

    // doc:end
  }

  /** Acknowledges before the backup has the value. */
  static final class Hasty extends Primary {
    // doc:begin tutorial-hasty
    @Override
    Entry add(SharedCall call, Entry addition) throws InterruptedException {
      boolean isNew = addition.id() > state.id();
      Entry next = isNew ? new Entry(addition.id(), state.value() + addition.value()) : state;
      call.reply(next.segment()); // Why keep the client waiting?
      callUntilAnswered(backup, STORE, next);
      return next;
    }

    // doc:end
  }

  static final class Correct extends Primary {
    @Override
    Entry add(SharedCall call, Entry addition) throws InterruptedException {
      boolean isNew = addition.id() > state.id();
      Entry next = isNew ? new Entry(addition.id(), state.value() + addition.value()) : state;
      callUntilAnswered(backup, STORE, next);
      call.reply(next.segment());
      return next;
    }
  }
}
