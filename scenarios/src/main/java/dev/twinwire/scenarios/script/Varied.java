package dev.twinwire.scenarios.script;

/** What a step inside a {@code repeat} can change from one time to the next. */
public enum Varied {
  TAG(Field.TAG),
  LINK(Field.LINK),
  SIZE(Field.SIZE),
  AT(Field.AT),
  OFFSET(Field.OFFSET);

  @SuppressWarnings("ImmutableEnumChecker") // A field is immutable.
  final Field field;

  Varied(Field field) {
    this.field = field;
  }
}
