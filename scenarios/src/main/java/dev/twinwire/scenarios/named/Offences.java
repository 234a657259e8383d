package dev.twinwire.scenarios.named;

import dev.twinwire.Endpoint;
import dev.twinwire.core.wire.PacketWriter;
import dev.twinwire.core.wire.Wire;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Payload;
import dev.twinwire.scenarios.harness.Side;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;

/** Packets that break one rule of the protocol each, mostly by the least that they can. */
final class Offences {
  private static final int FRAME = Wire.PACKET_HEADER_BYTES;
  private static final int BODY = FRAME + Wire.FRAME_HEADER_BYTES;

  /** Nobody receives this tag, and no request has this id. */
  private static final long STRANGE = 99;

  /** One way to break the protocol. */
  interface Offence {
    /** Does what may come before, and returns the packet that is too much. */
    MemorySegment prepare(RawPeer peer, Side victim);
  }

  private final Map<String, Offence> all = new LinkedHashMap<>();

  private Offences() {}

  static Map<String, Offence> all() {
    Offences offences = new Offences();
    offences.packets();
    offences.frames();
    offences.transfers();
    offences.answers();
    offences.streams();
    return offences.all;
  }

  static MemorySegment message(RawPeer peer, int length) {
    return peer.packet(out -> {
      Payload.fill(out.memory().asSlice(out.payloadOffset(), length), length);
      out.payloadFrame(Wire.MESSAGE, 7, length);
    });
  }

  private void packets() {
    all.put("an empty packet", (_, _) -> Payload.blank(0));
    all.put("half a header", (peer, _) -> message(peer, 8).asSlice(0, FRAME - 1));
    all.put("half a frame header", (peer, _) -> message(peer, 8).asSlice(0, BODY - 1));
    all.put("half a frame", (peer, _) -> message(peer, 50).asSlice(0, BODY + 8 + 49));
    all.put("an oversized packet", (peer, _) -> message(peer, RawPeer.LONGEST_PACKET_BYTES - 64));
    all.put(
        "a packet out of sequence",
        (peer, _) -> {
          message(peer, 8);
          return message(peer, 8);
        });
    add("an unknown kind of packet", out -> out.header(3, 0, 0, 0, 2));
    add("a packet of no credits", out -> out.header(Wire.CREDITS_ONLY, 0, 0, 0, 2));
    add("packet credits that were never spent", out -> out.header(Wire.REGULAR, 1_000, 0, 0, 2));
    add("message credits that were never spent", out -> out.header(Wire.REGULAR, 0, 1, 0, 2));
    add("negative message credits", out -> out.header(Wire.REGULAR, 0, -1, 0, 2));
    add("negative byte credits", out -> out.header(Wire.REGULAR, 0, 0, -1, 2));
    all.put(
        "more messages than credits",
        (peer, _) ->
            peer.packet(out -> {
              for (int i = peer.limits().messageWindow(); i >= 0; i--) {
                out.payloadFrame(Wire.MESSAGE, STRANGE, 0);
              }
            }));
    all.put(
        "more eager bytes than credits",
        (peer, _) -> peer.packet(begin(peer.limits().byteWindow() + 1L, true)));
  }

  private void frames() {
    add("an unknown frame", out -> out.idFrame(Wire.STREAM_CREDIT + 1, 1));
    add("a second hello", out -> out.hello(new byte[0], 0, 0));
    add("a welcome from the connecting side", PacketWriter::welcome);
    add("a refusal from the connecting side", out -> out.refuse(new byte[1]));
    add("a negative length", begin(-1, false));
    add("an empty rendezvous", begin(0, false));
    add("an unknown channel", out -> out.begin(1, STRANGE, 1, 0, Wire.STREAM + 1, false));
    add("a grant with unknown flags", out -> out.grant(STRANGE, 1, 0, 0, 4));
    add("an empty grant that is not the last", out -> out.grant(STRANGE, 0, 0, 0, 0));
    add("a negative grant", out -> out.grant(STRANGE, -1, 0, 0, Wire.LAST));
    all.put("a flag of 2", (peer, _) -> changed(peer.packet(begin(1, false)), BODY + 29, 2, 0));
    resize("message", out -> out.payloadFrame(Wire.MESSAGE, STRANGE, 0), -1);
    for (int by : new int[] {-1, 1}) {
      resize("begin", begin(1, false), by);
      resize("grant", out -> out.grant(STRANGE, 1, 0, 0, 0), by);
      resize("stop", out -> out.idFrame(Wire.STOP, STRANGE), by);
      resize("goodbye", out -> out.close(0), by);
    }
  }

  private void transfers() {
    add("data of no transfer", data(1));
    add("the confirmation of no transfer", out -> out.idFrame(Wire.SERVED, 1));
    add("a transfer that begins twice", begin(10, false).andThen(begin(10, false)));
    add("empty data", begin(10, true).andThen(data(0)));
    add("more data than was announced", begin(10, true).andThen(data(4)).andThen(data(7)));
    add("data that was not granted", begin(10, false).andThen(data(1)));
    add(
        "a confirmation without a grant",
        begin(10, false).andThen(out -> out.idFrame(Wire.SERVED, 1)));
    granted("more data than was granted", data(6));
    granted("a confirmation before the data", data(4).andThen(out -> out.idFrame(Wire.SERVED, 1)));
  }

  private void answers() {
    add("a reply to no call", out -> out.begin(1, STRANGE, 0, Wire.REPLY_DONE, Wire.REPLY, true));
    reply("a reply of an unknown kind", Wire.REPLY_CODED + 1, 4);
    reply("an error that is too long", Wire.REPLY_ERROR, Wire.LONGEST_ERROR_BYTES + 1);
    reply("an error without its code", Wire.REPLY_CODED, Integer.BYTES - 1);
    reply(
        "a coded error that is too long",
        Wire.REPLY_CODED,
        Integer.BYTES + Wire.LONGEST_ERROR_BYTES + 1);
    reply("an eager reply that is too long", Wire.REPLY_DONE, Wire.LONGEST_EAGER_BYTES + 1);
    toSend("a grant past the end", (out, id) -> out.grant(id, 11, 0, 0, Wire.LAST));
    toSend(
        "a second grant at once",
        (out, id) -> {
          out.grant(id, 4, 0, 0, 0);
          out.grant(id, 4, 0, 0, 0);
        });
    all.put(
        "a stop for a receive",
        (peer, victim) -> {
          long id = victim.discard(STRANGE).id();
          return peer.packet(out -> out.idFrame(Wire.STOP, id));
        });
  }

  private void streams() {
    add("stream bytes out of order", out -> out.payloadFrame(Wire.STREAM_DATA, 1, 1));
    add("an empty stream frame", out -> out.payloadFrame(Wire.STREAM_DATA, 0, 0));
    add("an end before its stream's bytes", out -> out.idFrame(Wire.STREAM_END, 1));
    add("stream credits that were never spent", out -> out.idFrame(Wire.STREAM_CREDIT, 1));
    add("negative stream credits", out -> out.idFrame(Wire.STREAM_CREDIT, -1));
    add("an eager piece", out -> out.begin(1, 0, 1, 0, Wire.STREAM, true));
    add("a piece that is too long", piece(Wire.LONGEST_PIECE_BYTES + 1));
    add("a piece that is given up", piece(10).andThen(out -> out.idFrame(Wire.ABORT, 1)));
    add(
        "pieces that never wait for their grants",
        out -> {
          for (int position = 0; position < 70; position++) {
            out.begin(1, position, 1, 0, Wire.STREAM, false);
            out.payloadFrame(Wire.DATA, 1, 1);
            out.idFrame(Wire.SERVED, 1);
          }
        });
    add(
        "stream bytes behind the end",
        out -> {
          out.idFrame(Wire.STREAM_END, 0);
          out.payloadFrame(Wire.STREAM_DATA, 0, 1);
        });
  }

  private static Consumer<PacketWriter> piece(long length) {
    return out -> out.begin(1, 0, length, 0, Wire.STREAM, false);
  }

  private void add(String name, Consumer<PacketWriter> frames) {
    all.put(name, (peer, _) -> peer.packet(frames));
  }

  private void resize(String name, Consumer<PacketWriter> frame, int by) {
    all.put(
        "a " + name + " that is longer by " + by,
        (peer, _) -> {
          MemorySegment packet = peer.packet(frame);
          return changed(packet, FRAME + 1, (int) packet.byteSize() - BODY + by, by);
        });
  }

  /** Offends once the victim has granted five bytes of ten. */
  private void granted(String name, Consumer<PacketWriter> frames) {
    all.put(
        name,
        (peer, victim) -> {
          peer.send(peer.packet(begin(10, false)));
          victim.awaitMessage(STRANGE);
          victim.receive(STRANGE, Payload.blank(5));
          Check.equal(Endpoint.State.OPEN, victim.endpoint().state(), "the state before " + name);
          return peer.packet(frames);
        });
  }

  private void reply(String name, int code, long length) {
    all.put(
        name,
        (peer, victim) -> {
          long id = victim.call(1, Payload.blank(0)).id();
          awaitDeparture(peer, victim);
          return peer.packet(out -> out.begin(1, id, length, code, Wire.REPLY, true));
        });
  }

  /** Offends once the victim has announced a message of ten bytes. */
  private void toSend(String name, ObjLongConsumer<PacketWriter> frames) {
    all.put(
        name,
        (peer, victim) -> {
          long id = victim.send(1, Payload.blank(10)).id();
          awaitDeparture(peer, victim);
          return peer.packet(out -> frames.accept(out, id));
        });
  }

  private static void awaitDeparture(RawPeer peer, Side victim) {
    peer.until("the victim's packet", () -> victim.node().worker().progress() == 0);
  }

  private static Consumer<PacketWriter> begin(long length, boolean eager) {
    return out -> out.begin(1, STRANGE, length, 0, Wire.TAGGED, eager);
  }

  private static Consumer<PacketWriter> data(int bytes) {
    return out -> out.payloadFrame(Wire.DATA, 1, bytes);
  }

  /** Returns a copy with one byte set, and with its end moved. */
  private static MemorySegment changed(MemorySegment packet, int at, int value, int longerBy) {
    byte[] bytes =
        Arrays.copyOf(packet.toArray(ValueLayout.JAVA_BYTE), (int) packet.byteSize() + longerBy);
    bytes[at] = (byte) value;
    return MemorySegment.ofArray(bytes);
  }
}
