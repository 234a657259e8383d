package dev.twinwire.scenarios.named;

/** Sizes that several scenarios use. */
final class Units {
  static final int KIB = 1024;
  static final int MIB = 1024 * KIB;

  /** A message that fits one packet. */
  static final int SMALL = 100;

  /** A message that waits at its sender until it is received, under default settings. */
  static final int LARGE = 100_000;

  private Units() {}
}
