package dev.twinwire.cli;

import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/**
 * Parses option values. All but {@link Size} and {@link Port} apply to their type without being
 * named.
 */
final class Converters {
  private static final int MAX_PORT = 65_535;

  private static final Pattern QUANTITY = Pattern.compile("(\\d[\\d_]*(?:\\.\\d+)?)\\s*([a-zµ]*)");

  private Converters() {}

  /** Bytes, as in {@code 4096}, {@code 4k} or {@code 4 MiB}. Every unit is a power of 1024. */
  static final class Size implements ITypeConverter<Long> {
    @Override
    public Long convert(String text) {
      return quantity(text, Size::bytesIn, "a size such as 4096, 4k or 4 MiB");
    }

    private static long bytesIn(String unit) {
      return switch (unit) {
        case "", "b" -> 1;
        case "k", "kb", "kib" -> 1L << 10;
        case "m", "mb", "mib" -> 1L << 20;
        case "g", "gb", "gib" -> 1L << 30;
        case "t", "tb", "tib" -> 1L << 40;
        default -> 0;
      };
    }
  }

  /** A time, as in {@code 500ms}, {@code 60s} or {@code 2h}; a bare number is seconds. */
  static final class Time implements ITypeConverter<Duration> {
    @Override
    public Duration convert(String text) {
      return Duration.ofNanos(quantity(text, Time::nanosIn, "a time such as 500ms, 60s, 5m or 2h"));
    }

    private static long nanosIn(String unit) {
      return switch (unit) {
        case "ns" -> 1;
        case "us", "µs" -> TimeUnit.MICROSECONDS.toNanos(1);
        case "ms" -> TimeUnit.MILLISECONDS.toNanos(1);
        case "", "s", "sec" -> TimeUnit.SECONDS.toNanos(1);
        case "m", "min" -> TimeUnit.MINUTES.toNanos(1);
        case "h" -> TimeUnit.HOURS.toNanos(1);
        case "d" -> TimeUnit.DAYS.toNanos(1);
        default -> 0;
      };
    }
  }

  /** A file or folder. An empty name, as from an unset variable, would mean the current folder. */
  static final class FileName implements ITypeConverter<Path> {
    @Override
    public Path convert(String text) {
      if (text.isEmpty()) {
        throw new TypeConversionException("the name is empty");
      }
      try {
        return Path.of(text);
      } catch (InvalidPathException _) {
        throw isNot(text, "a file name in this locale; try LC_ALL=C.UTF-8");
      }
    }
  }

  /** A port to listen on, where 0 takes any. */
  static final class Port implements ITypeConverter<Integer> {
    @Override
    public Integer convert(String text) {
      if (!text.matches("\\d{1,5}") || Integer.parseInt(text) > MAX_PORT) {
        throw new TypeConversionException("a port is 0 to " + MAX_PORT + ", not '" + text + "'");
      }
      return Integer.valueOf(text);
    }
  }

  /** An IP address or a host name. */
  static final class Address implements ITypeConverter<InetAddress> {
    @Override
    public InetAddress convert(String text) {
      try {
        // What can only be meant as a literal is never sent to a name server.
        boolean literal = text.contains(":") || text.matches("[\\d.\\s]*");
        return literal ? InetAddress.ofLiteral(text) : InetAddress.getByName(text);
      } catch (UnknownHostException | IllegalArgumentException _) {
        throw isNot(text, "an IP address or a known host name");
      }
    }
  }

  /** A {@code HOST:PORT} to connect to, with an IPv6 address in brackets. */
  static final class HostAndPort implements ITypeConverter<InetSocketAddress> {
    private static final Pattern FORM = Pattern.compile("(\\[[^\\]]+]|[^:\\[\\]]+):(\\d{1,5})");

    @Override
    public InetSocketAddress convert(String text) {
      Matcher parts = FORM.matcher(text.strip());
      if (!parts.matches() || Integer.parseInt(parts.group(2)) > MAX_PORT) {
        throw isNot(text, "HOST:PORT, such as 10.0.0.7:7471 or [::1]:7471");
      }
      int port = Integer.parseInt(parts.group(2));
      if (port == 0) {
        throw new TypeConversionException("give the port that the server printed, not 0");
      }
      return new InetSocketAddress(new Address().convert(parts.group(1)), port);
    }

    /** Returns the text that {@link #convert} turns into this address. */
    static String format(InetSocketAddress address) {
      String host = address.getAddress().getHostAddress();
      return (host.contains(":") ? "[" + host + "]" : host) + ":" + address.getPort();
    }
  }

  /** Multiplies a number by its unit's worth, which is 0 for a unit that does not exist. */
  private static long quantity(String text, ToLongFunction<String> worth, String expected) {
    Matcher parts = QUANTITY.matcher(text.strip().toLowerCase(Locale.ROOT));
    long unit = parts.matches() ? worth.applyAsLong(parts.group(2)) : 0;
    if (unit == 0) {
      throw isNot(text, expected);
    }
    BigDecimal value =
        new BigDecimal(parts.group(1).replace("_", "")).multiply(BigDecimal.valueOf(unit));
    if (value.compareTo(BigDecimal.valueOf(Long.MAX_VALUE)) > 0) {
      throw new TypeConversionException("'" + text + "' is too large");
    }
    if (value.stripTrailingZeros().scale() > 0) {
      throw isNot(text, "a whole number of the smallest unit");
    }
    return value.longValueExact();
  }

  private static TypeConversionException isNot(String text, String expected) {
    return new TypeConversionException("'" + text + "' is not " + expected);
  }
}
