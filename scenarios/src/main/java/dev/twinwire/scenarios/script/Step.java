package dev.twinwire.scenarios.script;

import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** One line of a script's body. Immutable. */
public final class Step {
  private final Verb verb;
  private final int line;
  private final int column;
  private final Map<Field, Object> values;

  /**
   * Takes ownership of the values, which are strings, longs, enum constants, lists of those, or
   * TRUE.
   */
  private Step(Verb verb, int line, int column, Map<Field, Object> values) {
    this.column = column;
    this.verb = verb;
    this.line = line;
    this.values = values;
  }

  public static Builder of(Verb verb) {
    return new Builder(verb, new EnumMap<>(Field.class));
  }

  public Builder toBuilder() {
    return new Builder(verb, new EnumMap<>(values));
  }

  public Verb verb() {
    return verb;
  }

  /** Returns its line in the file, from 1; 0 if it was never in one. */
  public int line() {
    return line;
  }

  public int column() {
    return column;
  }

  public boolean has(Field field) {
    return values.containsKey(field);
  }

  /** Returns the fields that are given. */
  public Set<Field> fields() {
    return Collections.unmodifiableSet(values.keySet());
  }

  /** Returns a field that is given. */
  public Object value(Field field) {
    Object value = values.get(field);
    if (value == null) {
      throw new IllegalArgumentException(verb + " has no " + field);
    }
    return value;
  }

  /** Returns a node, name or word that is given. */
  public String word(Field field) {
    return (String) value(field);
  }

  /** Returns an amount, or its default. */
  public long amount(Field field) {
    return values.get(field) instanceof Long value
        ? value
        : ((Type.Amount) field.type()).byDefault();
  }

  /** Returns the sum of its sizes, but for that of sparse memory. */
  public long bytes() {
    return (isSparse() ? 0 : amount(Field.SIZE)) + amount(Field.REPLY) + amount(Field.INTO);
  }

  public boolean isSparse() {
    return values.get(Field.MEMORY) == MemoryKind.SPARSE;
  }

  /** Returns an amount whose range is that of an {@code int}. */
  public int count(Field field) {
    return Math.toIntExact(amount(field));
  }

  /** Returns a choice, or else the given default. */
  public <E extends Enum<E>> E choice(Field field, E byDefault) {
    Object value = values.get(field);
    return value == null ? byDefault : byDefault.getDeclaringClass().cast(value);
  }

  /** Returns the constants of an option that may be given several times. */
  public List<Enum<?>> choices(Field field) {
    return choicesIn(values, field);
  }

  private static List<Enum<?>> choicesIn(Map<Field, Object> values, Field field) {
    return values.get(field) instanceof List<?> given
        ? given.stream().<Enum<?>>map(choice -> (Enum<?>) choice).toList()
        : List.of();
  }

  /** Blames this step for a rule that does not hold. */
  void require(boolean holds, String cause) {
    if (!holds) {
      throw new ScriptException(line, column, cause);
    }
  }

  /** Returns the step as a script has it. */
  @Override
  public String toString() {
    return ScriptPrinter.print(this);
  }

  /** Collects a step's fields, and is used up by {@link #build}. */
  public static final class Builder {
    private final Verb verb;
    private final Map<Field, Object> values;
    private int line;
    private int column;

    private Builder(Verb verb, Map<Field, Object> values) {
      this.verb = verb;
      this.values = values;
    }

    public Verb verb() {
      return verb;
    }

    public boolean has(Field field) {
      return values.containsKey(field);
    }

    public Builder with(Field field, String word) {
      return put(field, word);
    }

    public Builder with(Field field, long amount) {
      return put(field, amount);
    }

    public Builder with(Field field, Enum<?> choice) {
      return put(field, choice);
    }

    public Builder with(Field flag) {
      return put(flag, true);
    }

    /** Adds to an option that may be given several times. */
    public Builder adding(Field field, Enum<?> choice) {
      return put(
          field,
          Stream.concat(choicesIn(values, field).stream(), Stream.of(choice)).distinct().toList());
    }

    public Builder without(Field field) {
      values.remove(field);
      return this;
    }

    Builder at(int lineNumber, int columnNumber) {
      line = lineNumber;
      column = columnNumber;
      return this;
    }

    private Builder put(Field field, Object value) {
      values.put(field, value);
      return this;
    }

    public Step build() {
      return new Step(verb, line, column, values);
    }
  }
}
