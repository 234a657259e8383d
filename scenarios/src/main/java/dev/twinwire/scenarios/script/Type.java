package dev.twinwire.scenarios.script;

import dev.twinwire.core.settings.Quantity;

/** The shape of a field's value. */
public sealed interface Type {
  /** A node's name, held as a string; or {@link Script#ANY} where that is allowed. */
  record Node(boolean orAny) implements Type {}

  /** A name that the step defines. */
  record NewName() implements Type {}

  /** A name that an earlier step defined. */
  record Name(Kind kind) implements Type {}

  /** A {@code long} within a range. */
  record Amount(Quantity quantity, long least, long most, long byDefault) implements Type {}

  /** A constant of an enum, by default the first. */
  record Choice(Class<? extends Enum<?>> choices) implements Type {}

  /** A list of an enum's constants, each behind the option's keyword. */
  record Choices(Class<? extends Enum<?>> choices) implements Type {}

  /** A word that only the executor can judge. */
  record Word() implements Type {}

  /** A keyword with no value. */
  record Flag() implements Type {}
}
