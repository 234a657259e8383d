package dev.twinwire.scenarios.script;

import java.util.List;

/** What a whole cluster does, step by step. Immutable. */
public record Script(Header header, List<Step> steps) {
  /** The newest version of the text format. All older ones are read too. */
  public static final int FORMAT = 7;

  /** In place of a source: every peer. */
  public static final String ANY = "any";

  public static final int MAX_FILE_BYTES = 1 << 20;
  public static final int MAX_STEPS = 10_000;
  public static final int MAX_REPEATED_STEPS = 500_000;
  public static final int MAX_NESTING = 8;
  public static final int MAX_NODES = 8;
  public static final int MAX_LINKS = 10_000;
  public static final long MAX_SIZE_BYTES = 128L << 20;
  public static final long MAX_TOTAL_BYTES = 1L << 30;
  public static final long MAX_SPARSE_BYTES = 8L << 30;
  public static final int MAX_SPARSE_STEPS = 16;
  public static final long MAX_TIME_NANOS = 600_000_000_000L;

  static final String MAGIC = "twinwire-script";

  public Script {
    steps = List.copyOf(steps);
  }

  public Script withHeader(Header value) {
    return new Script(value, steps);
  }

  public Script withSteps(List<Step> value) {
    return new Script(header, value);
  }

  /** Returns the text that {@link ScriptParser} turns into this script. */
  @Override
  public String toString() {
    return ScriptPrinter.print(this);
  }
}
