package dev.twinwire.scenarios.store;

import dev.twinwire.RemoteRegion;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedWorker;
import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Inapplicable;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.zip.CRC32C;

/**
 * A client that breaks the protocol, in a space of its own. The server must refuse the request for
 * the right reason, and leave that space as it was.
 */
final class Garbler {
  private static final int HANDLER = 0x5457_524D;
  private static final String SPACE = "garbled";
  private static final int BLOCK_BYTES = 8;

  // The kinds of request, and the codes of refusals, in protocol version 1.
  private static final byte OPEN = 1;
  private static final byte LIST = 2;
  private static final byte KEY = 4;
  private static final byte FREE = 5;
  private static final byte ALLOCATE = 6;
  private static final byte STAGE = 7;
  private static final byte COMMIT = 8;
  private static final byte DESTROY = 10;
  private static final int PROTOCOL = 0;
  private static final int FULL = 1;
  private static final int DUPLICATE_TAG = 2;
  private static final int UNKNOWN_TAG = 3;
  private static final int SIZE_MISMATCH = 4;
  private static final int FENCED = 9;

  /** A log for the window, and requests of which the last is to be refused with this code. */
  private record Mistake(int code, MemorySegment log, List<byte[]> requests) {}

  private static final List<Mistake> MISTAKES =
      List.of(
          sending(PROTOCOL, bytes((byte) 2, DESTROY)),
          sending(PROTOCOL, frame((byte) 99)),
          sending(PROTOCOL, frame(KEY, 1)),
          sending(PROTOCOL, frame(DESTROY, (byte) 0)),
          sending(PROTOCOL, frame(KEY, 77L)),
          sending(PROTOCOL, frame(OPEN, (byte) 1, SPACE, 0L, 0L, 1L)),
          sending(PROTOCOL, frame(OPEN, (byte) 4, SPACE, 0L, 0L, 1L)),
          sending(PROTOCOL, frame(LIST, SPACE, "", 0)),
          sending(PROTOCOL, frame(LIST, SPACE, "", 1025)),
          sending(PROTOCOL, frame(FREE, -1)),
          sending(PROTOCOL, frame(FREE, 1, "")),
          sending(PROTOCOL, frame(FREE, 1, (byte) 1, (byte) 0xFF)),
          sending(PROTOCOL, frame(ALLOCATE, 1, "y", -1L)),
          sending(PROTOCOL, frame(STAGE, 0L)),
          sending(PROTOCOL, frame(STAGE, 8L), frame(STAGE, 8L)),
          sending(PROTOCOL, frame(STAGE, 8L), frame(COMMIT, 1L, 0L, 0, "")),
          sending(PROTOCOL, frame(FREE, 1, "x"), frame(COMMIT, 0L, 0L, 0, "")),
          sending(PROTOCOL, frame(COMMIT, 2L, 0L, 0, "")),
          sending(PROTOCOL, frame(COMMIT, 1L, 1L << 20, 0, "")),
          sending(PROTOCOL, frame(COMMIT, 1L, 0L, 5, "")),
          sending(FULL, frame(ALLOCATE, 2, "y", 8L, "z", Long.MAX_VALUE)),
          sending(DUPLICATE_TAG, frame(ALLOCATE, 1, "x", 8L)),
          sending(DUPLICATE_TAG, frame(ALLOCATE, 2, "y", 8L, "y", 8L)),
          sending(UNKNOWN_TAG, frame(FREE, 1, "y")),
          sending(UNKNOWN_TAG, frame(FREE, 2, "x", "x")),
          sending(UNKNOWN_TAG, frame(FREE, 1, "x"), frame(COMMIT, 1L, 0L, 0, "x")),
          logging(UNKNOWN_TAG, bytes("y", 8L, 0L, 1L, (byte) 1)),
          logging(SIZE_MISMATCH, bytes("x", 9L, 8L, 1L, (byte) 1)),
          logging(PROTOCOL, bytes("x", 8L, 8L, 1L, (byte) 1)),
          logging(PROTOCOL, bytes("x", 8L, 0L, 0L)),
          logging(PROTOCOL, bytes("x", 8L, 0L, 2L, (byte) 1)));

  private final Model model;
  private final Client client;
  private final SharedEndpoint endpoint;

  private Garbler(Model model, Client client, SharedEndpoint endpoint) {
    this.model = model;
    this.client = client;
    this.endpoint = endpoint;
  }

  static int mistakes() {
    return MISTAKES.size();
  }

  /** Makes one of the mistakes, against a server that nothing else is troubling. */
  static void garble(Model model, Client client, int index) {
    Server server = model.server();
    Inapplicable.unless(
        server.isUp()
            && !client.mayBeCutOff()
            && !model.racing
            && !server.mayLackPins()
            && server.capacity - server.used() >= 1 << 19,
        "the server has no room or peace for it");
    InetSocketAddress address = new InetSocketAddress(server.host.address(), Server.PORT);
    try (SharedWorker worker = client.context.newSharedWorker()) {
      model.misuse(
          client,
          CompletionException.class,
          "connecting with a token",
          worker.connectAsync(address, new byte[1])::join);
      Garbler older = new Garbler(model, client, worker.connect(address));
      new Garbler(model, client, worker.connect(address))
          .make(MISTAKES.get(index % MISTAKES.size()), older);
    } catch (InterruptedException e) {
      throw new AssertionError("nothing interrupts this step", e);
    }
    server.commits += 2;
    server.refusals += 4;
  }

  private void make(Mistake mistake, Garbler older) throws InterruptedException {
    expect(frame(FREE, 0), PROTOCOL);
    ByteBuffer opened = call(frame(OPEN, (byte) 0, SPACE, 0L, 0L, 1L));
    long window = opened.getLong(opened.limit() - Long.BYTES);
    // A request can outlive its process, and must not fence the one that has replaced it.
    older.expect(frame(OPEN, (byte) 1, SPACE, 0L, 0L, 2L), FENCED);
    ByteBuffer placed = call(frame(ALLOCATE, 1, "x", (long) BLOCK_BYTES));
    call(frame(COMMIT, 0L, 0L, 0, ""));
    endpoint.write(mistake.log, region(window), 0);
    for (byte[] request : mistake.requests.subList(0, mistake.requests.size() - 1)) {
      call(request);
    }
    expect(mistake.requests.getLast(), mistake.code);
    // The refusal has undone what was staged, so this commit changes nothing.
    call(frame(COMMIT, 1L, 0L, 0, "x"));
    byte[] block = new byte[BLOCK_BYTES];
    endpoint.read(MemorySegment.ofArray(block), region(placed.getLong(6)), placed.getLong(14));
    model.require(
        Arrays.equals(block, new byte[BLOCK_BYTES])
            && call(frame(LIST, SPACE, "", 9)).getInt(2) == 1,
        Check.DELIVERY,
        client,
        "a request that was refused has changed its space");
    call(frame(ALLOCATE, 1, "y", 8L));
    call(frame(DESTROY));
    expect(frame(DESTROY), PROTOCOL);
  }

  private RemoteRegion region(long extent) throws InterruptedException {
    ByteBuffer granted = call(frame(KEY, extent));
    byte[] descriptor = new byte[granted.getInt(2)];
    granted.get(6, descriptor);
    return RemoteRegion.of(descriptor);
  }

  private ByteBuffer call(byte[] request) throws InterruptedException {
    ByteBuffer reply = send(request);
    model.require(
        reply.get(1) != 0,
        Check.UNJUSTIFIED,
        client,
        "a sound request of kind {} is refused",
        request[1]);
    model.journal.stopIfFailed();
    return reply;
  }

  private void expect(byte[] request, int code) throws InterruptedException {
    ByteBuffer reply = send(request);
    model.require(
        reply.get(1) == 0 && reply.get(2) == code,
        Check.EXCEPTION,
        client,
        "a bad request of kind {} is not refused with the code {}",
        request[1],
        code);
  }

  private ByteBuffer send(byte[] request) throws InterruptedException {
    MemorySegment reply = endpoint.call(HANDLER, MemorySegment.ofArray(request));
    return ByteBuffer.wrap(reply.toArray(ValueLayout.JAVA_BYTE)).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static Mistake sending(int code, byte[]... requests) {
    return new Mistake(code, MemorySegment.ofArray(new byte[0]), List.of(requests));
  }

  /** The bad change comes behind a good one, which must not be applied either. */
  private static Mistake logging(int code, byte[] change) {
    byte[] log = bytes("x", 8L, 0L, 1L, (byte) 7, change);
    CRC32C checksum = new CRC32C();
    checksum.update(log);
    return new Mistake(
        code,
        MemorySegment.ofArray(log),
        List.of(frame(COMMIT, 1L, (long) log.length, (int) checksum.getValue(), "")));
  }

  private static byte[] frame(byte kind, Object... fields) {
    return bytes((byte) 1, kind, bytes(fields));
  }

  private static byte[] bytes(Object... fields) {
    ByteBuffer out = ByteBuffer.allocate(256).order(ByteOrder.LITTLE_ENDIAN);
    for (Object field : fields) {
      switch (field) {
        case Byte value -> out.put(value);
        case Integer value -> out.putInt(value);
        case Long value -> out.putLong(value);
        case String name ->
            out.put((byte) name.length()).put(name.getBytes(StandardCharsets.UTF_8));
        default -> out.put((byte[]) field);
      }
    }
    return Arrays.copyOf(out.array(), out.position());
  }
}
