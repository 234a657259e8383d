package dev.twinwire.scenarios.script;

import dev.twinwire.Settings;
import dev.twinwire.core.settings.Quantity;
import dev.twinwire.core.settings.Setting;
import dev.twinwire.core.settings.Words;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Collects the lines that come before the first step. */
final class HeaderParser {
  private enum Keyword {
    SEED,
    PROFILE,
    NODES,
    AGE,
    PATHS,
    SET
  }

  private final Set<Keyword> seen = EnumSet.noneOf(Keyword.class);
  private final List<Header.Assignment> settings = new ArrayList<>();
  private final Set<Header.Mode> modes = EnumSet.noneOf(Header.Mode.class);
  private List<String> nodes = List.of("a", "b");
  private final Map<String, Header.Paths> paths = new HashMap<>();
  private long seed = 1;
  private int age;
  private Dialect dialect = Dialect.BARE;
  private Header.Profile profile = Header.Profile.RXE;

  /** Consumes the line if it belongs to the header, and returns whether it did. */
  boolean accept(Line line) {
    for (Header.Mode mode : Header.Mode.values()) {
      if (line.accept(Words.of(mode))) {
        modes.add(mode);
        line.end();
        return true;
      }
    }
    for (Dialect other : EnumSet.complementOf(EnumSet.of(Dialect.BARE))) {
      if (line.accept(Words.of(other))) {
        if (dialect != Dialect.BARE) {
          throw line.error("this script is '" + Words.of(dialect) + "' already");
        }
        dialect = other;
        line.end();
        return true;
      }
    }
    for (Keyword keyword : Keyword.values()) {
      if (line.accept(Words.of(keyword))) {
        parse(keyword, line);
        line.end();
        return true;
      }
    }
    return false;
  }

  Header header() {
    return new Header(seed, profile, nodes, settings, modes, age, dialect, paths);
  }

  static String node(Line line, List<String> nodes) {
    String name = line.name("a node");
    if (!nodes.contains(name)) {
      throw line.error(
          "there is no node " + Line.quote(name) + "; the nodes are " + String.join(", ", nodes));
    }
    return name;
  }

  private void parse(Keyword keyword, Line line) {
    if (!seen.add(keyword) && keyword != Keyword.SET && keyword != Keyword.PATHS) {
      throw line.error("'" + Words.of(keyword) + "' is given twice");
    }
    switch (keyword) {
      case SEED -> seed = line.amount(Quantity.NUMBER);
      case PROFILE -> profile = line.choice("a profile", List.of(Header.Profile.values()));
      case NODES -> nodes = nodes(line);
      case AGE -> age = age(line);
      case PATHS ->
          paths.put(node(line, nodes), line.choice("the paths", List.of(Header.Paths.values())));
      case SET -> settings.add(assignment(line));
    }
  }

  private static int age(Line line) {
    long bits = line.amount(Quantity.NUMBER);
    if (bits < 1 || bits > Long.SIZE) {
      throw line.error("an age is a number of bits, from 1 to 64");
    }
    return (int) bits;
  }

  private List<String> nodes(Line line) {
    if (!paths.isEmpty() || settings.stream().anyMatch(assignment -> assignment.node() != null)) {
      throw line.error("'nodes' must come before any setting for one node");
    }
    List<String> names = new ArrayList<>();
    do {
      String name = line.name("a node's name");
      if (name.equals(Script.ANY) || names.contains(name)) {
        throw line.error("the name " + Line.quote(name) + " is taken");
      }
      if (names.size() == Script.MAX_NODES) {
        throw line.error("a script has at most " + Script.MAX_NODES + " nodes");
      }
      names.add(name);
    } while (line.hasNext());
    return names;
  }

  private Header.Assignment assignment(Line line) {
    Setting setting = line.choice("a setting", List.of(Setting.values()));
    Quantity quantity = setting.quantity();
    int column = line.column();
    long value = quantity == null ? onOrOff(line) : line.amount(quantity);
    if (quantity == Quantity.TIME && value > Script.MAX_TIME_NANOS) {
      throw line.errorAt(column, "a time is at most " + quantity.format(Script.MAX_TIME_NANOS));
    }
    try {
      setting.apply(Settings.builder(), value);
    } catch (IllegalArgumentException e) {
      throw line.errorAt(column, String.valueOf(e.getMessage()));
    }
    return new Header.Assignment(line.accept("for") ? node(line, nodes) : null, setting, value);
  }

  private static long onOrOff(Line line) {
    String word = line.word("on or off");
    return Setting.parseSwitch(word)
        .orElseThrow(() -> line.error(Line.quote(word) + " is neither on nor off"));
  }
}
