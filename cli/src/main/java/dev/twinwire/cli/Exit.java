package dev.twinwire.cli;

/** The exit statuses of every command. */
final class Exit {
  static final int OK = 0;
  static final int FAILED = 1;
  static final int USAGE = 2;
  static final int UNAVAILABLE = 3;

  private Exit() {}
}
