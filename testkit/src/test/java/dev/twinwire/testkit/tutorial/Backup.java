package dev.twinwire.testkit.tutorial;

import static dev.twinwire.testkit.tutorial.Protocol.BACKUP_PORT;
import static dev.twinwire.testkit.tutorial.Protocol.LOAD;
import static dev.twinwire.testkit.tutorial.Protocol.STORE;

import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import dev.twinwire.testkit.tutorial.Protocol.Entry;
import java.lang.foreign.MemorySegment;
import java.util.Map;

/** Keeps the register's newest state on a disk. */
final class Backup {
  private Backup() {}

  // doc:begin tutorial-backup
  static void start(Twinwire twinwire, Map<String, byte[]> disk) {
    disk.putIfAbsent("state", new Entry(0, 0).bytes());
    SharedWorker worker = twinwire.newSharedWorker();
    worker.handle(LOAD, call -> call.reply(MemorySegment.ofArray(disk.get("state"))));
    worker.handle(
        STORE,
        call -> {
          Entry state = Entry.of(call.body());
          if (state.id() >= Entry.of(MemorySegment.ofArray(disk.get("state"))).id()) {
            disk.put("state", state.bytes());
          }
          call.reply(call.body());
        });
    worker.listen(BACKUP_PORT);
  }

  // doc:end
}
