package dev.twinwire.core.settings;

import dev.twinwire.Settings;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** The library's settings, as scripts and configurations name them. A switch is 0 or 1. */
@SuppressWarnings("ImmutableEnumChecker") // The setters hold no state.
public enum Setting {
  PIN_LIMIT_BYTES(Quantity.SIZE, Settings.Builder::pinLimitBytes),
  MAX_REGION_BYTES(Quantity.SIZE, Settings.Builder::maxRegionBytes),
  CACHE_BYTES(Quantity.SIZE, Settings.Builder::cacheBytes),
  CACHE_ENTRIES(Quantity.NUMBER, small(Settings.Builder::cacheEntries)),
  ZERO_COPY_RECEIVES(Settings.Builder::zeroCopyReceives),
  CACHE_RAW_MEMORY(Settings.Builder::cacheRawMemory),
  ISOLATION(Settings.Builder::isolation),
  PACKET_BYTES(Quantity.SIZE, small(Settings.Builder::packetBytes)),
  PACKET_WINDOW(Quantity.NUMBER, small(Settings.Builder::packetWindow)),
  SHARED_RECEIVE_BUFFERS(Quantity.NUMBER, small(Settings.Builder::sharedReceiveBuffers)),
  EAGER_BYTES(Quantity.SIZE, small(Settings.Builder::eagerBytes)),
  CHUNK_BYTES(Quantity.SIZE, small(Settings.Builder::chunkBytes)),
  COALESCING(Settings.Builder::coalescing),
  MAX_UNEXPECTED_MESSAGES(Quantity.NUMBER, small(Settings.Builder::maxUnexpectedMessages)),
  ENDPOINT_UNEXPECTED_MESSAGES(
      Quantity.NUMBER, small(Settings.Builder::endpointUnexpectedMessages)),
  SHARED_UNEXPECTED_MESSAGES(Quantity.NUMBER, small(Settings.Builder::sharedUnexpectedMessages)),
  ENDPOINT_UNEXPECTED_BYTES(Quantity.SIZE, small(Settings.Builder::endpointUnexpectedBytes)),
  SHARED_UNEXPECTED_BYTES(Quantity.SIZE, small(Settings.Builder::sharedUnexpectedBytes)),
  MAX_ENDPOINTS(Quantity.NUMBER, small(Settings.Builder::maxEndpoints)),
  MAX_REQUESTS(Quantity.NUMBER, small(Settings.Builder::maxRequests)),
  MAX_QUEUED_SENDS(Quantity.NUMBER, small(Settings.Builder::maxQueuedSends)),
  MAX_CALL_BYTES(Quantity.SIZE, Settings.Builder::maxCallBytes),
  MAX_OPEN_CALLS(Quantity.NUMBER, small(Settings.Builder::maxOpenCalls)),
  STREAM_BUFFER_BYTES(Quantity.SIZE, small(Settings.Builder::streamBufferBytes)),
  SHARED_STREAM_BYTES(Quantity.SIZE, Settings.Builder::sharedStreamBytes),
  CONNECT_TIMEOUT(Quantity.TIME, time(Settings.Builder::connectTimeout)),
  KEEPALIVE_INTERVAL(Quantity.TIME, time(Settings.Builder::keepaliveInterval)),
  PEER_TIMEOUT(Quantity.TIME, time(Settings.Builder::peerTimeout)),
  CANCEL_GRACE(Quantity.TIME, time(Settings.Builder::cancelGrace)),
  CLOSE_TIMEOUT(Quantity.TIME, time(Settings.Builder::closeTimeout));

  /** Those that mean on, and then those that mean off. */
  static final List<String> SWITCH_WORDS = List.of("on", "true", "yes", "off", "false", "no");

  private final @Nullable Quantity quantity;
  private final ObjLongConsumer<Settings.Builder> setter;

  Setting(Quantity quantity, ObjLongConsumer<Settings.Builder> setter) {
    this.quantity = quantity;
    this.setter = setter;
  }

  Setting(BiConsumer<Settings.Builder, Boolean> setter) {
    this.quantity = null;
    this.setter = (builder, value) -> setter.accept(builder, value != 0);
  }

  /** Returns the kind of number that it takes; null for a switch. */
  public @Nullable Quantity quantity() {
    return quantity;
  }

  /** Sets it, or throws {@link IllegalArgumentException} as the builder does. */
  public void apply(Settings.Builder builder, long value) {
    setter.accept(builder, value);
  }

  private static ObjLongConsumer<Settings.Builder> small(
      BiConsumer<Settings.Builder, Integer> setter) {
    return (builder, value) -> setter.accept(builder, toInt(value));
  }

  static int toInt(long value) {
    if (value != (int) value) {
      throw new IllegalArgumentException(value + " is too large");
    }
    return (int) value;
  }

  /** Returns the value of a switch, or nothing if the word is neither on nor off. */
  public static OptionalLong parseSwitch(String word) {
    int place = SWITCH_WORDS.indexOf(word.toLowerCase(Locale.ROOT));
    return place < 0
        ? OptionalLong.empty()
        : OptionalLong.of(place < SWITCH_WORDS.size() / 2 ? 1 : 0);
  }

  private static ObjLongConsumer<Settings.Builder> time(
      BiConsumer<Settings.Builder, Duration> setter) {
    return (builder, value) -> setter.accept(builder, Duration.ofNanos(value));
  }
}
