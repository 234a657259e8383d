package dev.twinwire.scenarios.drill;

import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedListener;
import dev.twinwire.SharedStream;
import dev.twinwire.Twinwire;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Dice;
import dev.twinwire.scenarios.harness.Payload;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.time.Duration;

/**
 * Threads write to a shared stream, echo it and read it back, each through another view. A rival
 * may close an end in their midst; then they must fail, and none may take that for the end.
 */
final class StreamViews {
  private final Rig rig;
  private final Dice dice;
  private final SharedEndpoint near;
  private final SharedEndpoint far;
  private final byte[] text;
  private boolean struck;

  StreamViews(Rig rig) throws InterruptedException {
    this.rig = rig;
    dice = rig.dice;
    SharedListener listener = context().newSharedWorker().listen(0);
    near = context().newSharedWorker().connect(listener.address());
    far = listener.accept();
    text = new byte[(int) dice.magnitude(30_000)];
    Payload.fill(MemorySegment.ofArray(text), 1);
  }

  private Twinwire context() {
    return rig.context(settings ->
        settings.streamBufferBytes((int) dice.of(0, 8192)).maxRequests((int) dice.of(2, 64)));
  }

  void run() throws Exception {
    rig.together(guarded(this::write), guarded(this::echo), guarded(this::read), this::strike);
  }

  private Rig.Task guarded(Rig.Task task) {
    return () -> {
      try {
        task.run();
      } catch (IOException e) {
        Check.that(struck, "this is not thrown on a sound connection: " + e);
      }
    };
  }

  private void write() throws IOException {
    try (OutputStream out = near.stream().asOutputStream()) {
      for (int at = 0, count; at < text.length; at += count) {
        count = (int) Math.min(1 + dice.magnitude(8000), text.length - at);
        out.write(text, at, count);
      }
    }
  }

  private void echo() throws IOException {
    int room = (int) dice.between(200, 5000);
    ByteBuffer buffer = dice.oneIn(2) ? ByteBuffer.allocate(room) : ByteBuffer.allocateDirect(room);
    ByteChannel channel = far.stream().asChannel();
    while (channel.read(buffer.clear()) >= 0) {
      channel.write(buffer.flip());
      Check.equal(0, buffer.remaining(), "the bytes that a write leaves");
    }
    channel.close();
    Check.that(!channel.isOpen(), "a closed channel says so");
  }

  /** Its time-outs race with the bytes, and must lose none. */
  private void read() throws IOException {
    SharedStream stream = near.stream();
    InputStream in =
        (dice.oneIn(2) ? stream : stream.withTimeout(Duration.ofMillis(dice.between(1, 5))))
            .asInputStream();
    byte[] all = new byte[text.length + 1];
    int at = 0;
    for (int count = 0; count >= 0; ) {
      try {
        count = in.read(all, at, (int) Math.min(dice.between(200, 9000), all.length - at));
        at += Math.max(count, 0);
        Payload.verify(MemorySegment.ofArray(all).asSlice(0, at), 1);
      } catch (SocketTimeoutException _) {
        rig.dawdle();
      }
    }
    Check.equal(text.length, at, "the bytes in front of the end");
  }

  private void strike() {
    if (dice.oneIn(3)) {
      rig.dawdle();
      struck = true;
      (dice.oneIn(2) ? near : far).abort();
    }
  }
}
