package dev.twinwire.shm;

import dev.twinwire.tcp.pipe.LoosePipe;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.net.ProtocolException;

/** The parts of an accepted pipe, between two switchboards. */
record LooseRings(
    UnixSocket socket,
    SharedMemory shared,
    RingReader reader,
    RingWriter writer,
    Doorbell doorbell,
    InetSocketAddress localAddress,
    InetSocketAddress remoteAddress)
    implements LoosePipe {

  /** Has all its calls go through the library handle of the thread that has it now. */
  void moveTo(Libc libc) {
    socket.moveTo(libc);
    shared.moveTo(libc);
    doorbell.moveTo(libc);
  }

  /** The socket's end wakes the client, which then reads what the ring holds. */
  @Override
  public void dismiss(byte[] lastWords) {
    try (Arena arena = Arena.ofConfined()) {
      moveTo(new Libc(arena));
      write(lastWords);
      socket.close();
      writer.close();
      doorbell.close();
      shared.unmap();
    }
  }

  private void write(byte[] bytes) {
    try {
      for (int done = 0, count = 1; done < bytes.length && count > 0; done += count) {
        count = writer.claim(bytes.length - done);
        if (count > 0) {
          MemorySegment.copy(
              bytes, done, shared.segment(), ValueLayout.JAVA_BYTE, writer.pieceAt(), count);
          writer.commit();
        }
      }
    } catch (ProtocolException _) {
      // A client that has broken its ring could not read them.
    }
  }
}
