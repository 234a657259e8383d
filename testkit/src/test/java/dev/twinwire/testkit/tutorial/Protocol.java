package dev.twinwire.testkit.tutorial;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.twinwire.RequestFailedException;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.Status;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.time.Duration;

/** What the register's three parts say to each other. */
final class Protocol {
  static final int PORT = 7000;
  static final int BACKUP_PORT = 7001;
  static final int ADD = 1;
  static final int STORE = 2;
  static final int LOAD = 3;

  private Protocol() {}

  /** An addition with its id, or the register's value with the id of the last addition. */
  record Entry(long id, long value) {
    static Entry of(MemorySegment bytes) {
      ByteBuffer in = ByteBuffer.wrap(bytes.toArray(JAVA_BYTE));
      return new Entry(in.getLong(), in.getLong());
    }

    byte[] bytes() {
      return ByteBuffer.allocate(16).putLong(id).putLong(value).array();
    }

    MemorySegment segment() {
      return MemorySegment.ofArray(bytes());
    }
  }

  // doc:begin tutorial-client
  static Entry callUntilAnswered(SharedEndpoint peer, int handler, Entry request)
      throws InterruptedException {
    while (true) {
      try {
        return Entry.of(peer.withTimeout(Duration.ofSeconds(2)).call(handler, request.segment()));
      } catch (RequestFailedException failed) {
        if (failed.status().equals(Status.CLOSED)) {
          throw failed;
        }
      }
    }
  }

  // doc:end
}
