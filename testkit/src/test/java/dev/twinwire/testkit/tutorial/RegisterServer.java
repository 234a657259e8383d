package dev.twinwire.testkit.tutorial;

import static dev.twinwire.testkit.tutorial.Numbers.decode;
import static dev.twinwire.testkit.tutorial.Numbers.encode;

import dev.twinwire.SharedWorker;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicLong;

// doc:begin tutorial-server
/** Keeps one number, which any client may set and get. */
final class RegisterServer {
  static final int SET = 1;
  static final int GET = 2;

  private final SharedWorker worker;
  private final AtomicLong value = new AtomicLong();

  RegisterServer(SharedWorker worker) {
    this.worker = worker;
    worker.handle(GET, call -> call.reply(encode(value.get())));
  }

  void applyUpdates() throws InterruptedException {
    MemorySegment update = encode(0);
    while (true) {
      worker.receive(SET, update);
      value.set(decode(update));
    }
  }
}
// doc:end
