package dev.twinwire.scenarios.drill;

import dev.twinwire.Settings;
import dev.twinwire.core.settings.Setting;
import dev.twinwire.scenarios.harness.Check;
import dev.twinwire.scenarios.harness.Dice;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;

/** Any mix of settings within their stated ranges is kept as given, and any other is refused. */
final class SettingRanges {
  private static final long KIB = 1 << 10;
  private static final long MIB = 1 << 20;
  private static final long GIB = 1 << 30;

  private record Range(long least, long most) {}

  private SettingRanges() {}

  static void check(Dice dice) throws ReflectiveOperationException {
    Settings.Builder builder = Settings.builder();
    Map<Setting, Long> given = new EnumMap<>(Setting.class);
    for (Setting setting : Setting.values()) {
      Range range = range(setting);
      long value =
          dice.of(
              range.least,
              range.most,
              range.least + dice.magnitude((range.most - range.least) / 2));
      setting.apply(builder, value);
      given.put(setting, value);
      if (range.most > 1) {
        long wrong =
            range.most == Long.MAX_VALUE || dice.oneIn(2) ? range.least - 1 : range.most + 1;
        Check.throwing(
            IllegalArgumentException.class,
            setting + " of " + wrong,
            () -> setting.apply(builder, wrong));
      }
    }
    Settings built = builder.build();
    // Neither a builder's later use nor a copy changes them.
    Setting.EAGER_BYTES.apply(builder, 77);
    Settings copy = built.toBuilder().build();
    for (Map.Entry<Setting, Long> entry : given.entrySet()) {
      Check.equal(entry.getValue().longValue(), read(copy, entry.getKey()), entry.getKey().name());
    }
  }

  private static long read(Settings settings, Setting setting) throws ReflectiveOperationException {
    for (Method getter : Settings.class.getMethods()) {
      if (getter.getName().toUpperCase(Locale.ROOT).equals(setting.name().replace("_", ""))) {
        return switch (getter.invoke(settings)) {
          case Duration time -> time.toNanos();
          case Boolean on -> on ? 1 : 0;
          case Object number -> ((Number) number).longValue();
        };
      }
    }
    throw new NoSuchMethodException(setting.name());
  }

  private static Range range(Setting setting) {
    return switch (setting) {
      case PIN_LIMIT_BYTES -> new Range(64 * KIB, Long.MAX_VALUE);
      case MAX_REGION_BYTES -> new Range(4 * KIB, GIB);
      case CACHE_BYTES, MAX_CALL_BYTES -> new Range(0, Long.MAX_VALUE);
      case CACHE_ENTRIES, EAGER_BYTES -> new Range(0, MIB);
      case ZERO_COPY_RECEIVES, CACHE_RAW_MEMORY, ISOLATION, COALESCING -> new Range(0, 1);
      case PACKET_BYTES -> new Range(256, MIB);
      case PACKET_WINDOW -> new Range(2, KIB);
      case SHARED_RECEIVE_BUFFERS, MAX_ENDPOINTS, MAX_OPEN_CALLS -> new Range(1, 64 * KIB);
      case CHUNK_BYTES -> new Range(64, GIB);
      case MAX_UNEXPECTED_MESSAGES, ENDPOINT_UNEXPECTED_MESSAGES, MAX_REQUESTS, MAX_QUEUED_SENDS ->
          new Range(1, 16 * MIB);
      case SHARED_UNEXPECTED_MESSAGES -> new Range(0, 16 * MIB);
      case ENDPOINT_UNEXPECTED_BYTES, SHARED_UNEXPECTED_BYTES, STREAM_BUFFER_BYTES ->
          new Range(0, GIB);
      case SHARED_STREAM_BYTES -> new Range(0, KIB * GIB);
      case CONNECT_TIMEOUT, KEEPALIVE_INTERVAL, PEER_TIMEOUT, CANCEL_GRACE, CLOSE_TIMEOUT ->
          new Range(1, Duration.ofDays(365).toNanos());
    };
  }
}
