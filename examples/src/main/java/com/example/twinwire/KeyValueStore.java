package com.example.twinwire;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.twinwire.Settings;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A map of strings that is served by remote calls. */
public final class KeyValueStore {
  private static final int PUT = 1;
  private static final int GET = 2;

  private KeyValueStore() {}

  public static void main(String[] args) throws InterruptedException {
    try (Twinwire twinwire = Twinwire.open(Settings.builder().backend("best").build())) {
      InetSocketAddress address = serve(twinwire.newSharedWorker());
      Client client = Client.connect(twinwire.newSharedWorker(), address);
      client.put("colour", "teal");
      System.out.println("colour is " + client.get("colour").orElse("unset"));
      System.out.println("shape is " + client.get("shape").orElse("unset"));
    }
  }

  /** Serves an empty store until the worker is closed, and returns where. */
  static InetSocketAddress serve(SharedWorker worker) {
    // Handlers run one at a time, on the worker's thread, so the map needs no lock.
    Map<String, String> entries = new HashMap<>();
    worker.handle(
        PUT,
        call -> {
          List<String> entry = decode(call.body());
          entries.put(entry.get(0), entry.get(1));
          call.reply(encode());
        });
    worker.handle(
        GET,
        call -> {
          String value = entries.get(decode(call.body()).getFirst());
          call.reply(value == null ? encode() : encode(value));
        });
    return worker.listen(0).address();
  }

  /** Any thread may use it. A call that fails, or takes over 5 s, throws. */
  record Client(SharedEndpoint server) {
    static Client connect(SharedWorker worker, InetSocketAddress address)
        throws InterruptedException {
      return new Client(worker.connect(address).withTimeout(Duration.ofSeconds(5)));
    }

    void put(String key, String value) throws InterruptedException {
      server.call(PUT, encode(key, value));
    }

    Optional<String> get(String key) throws InterruptedException {
      return decode(server.call(GET, encode(key))).stream().findFirst();
    }
  }

  /** Puts each string behind its length. */
  private static MemorySegment encode(String... strings) {
    List<byte[]> fields = Arrays.stream(strings).map(string -> string.getBytes(UTF_8)).toList();
    ByteBuffer body =
        ByteBuffer.allocate(fields.stream().mapToInt(field -> Integer.BYTES + field.length).sum());
    fields.forEach(field -> body.putInt(field.length).put(field));
    return MemorySegment.ofBuffer(body.flip());
  }

  /** Throws on a malformed body. From a handler, that fails the one call. */
  private static List<String> decode(MemorySegment body) {
    List<String> strings = new ArrayList<>();
    for (ByteBuffer rest = body.asByteBuffer(); rest.hasRemaining(); ) {
      int length = rest.getInt();
      strings.add(new String(body.asSlice(rest.position(), length).toArray(JAVA_BYTE), UTF_8));
      rest.position(rest.position() + length);
    }
    return strings;
  }
}
