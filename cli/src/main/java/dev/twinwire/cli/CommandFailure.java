package dev.twinwire.cli;

import java.io.IOException;

/** Ends a command with one line on standard error and an {@link Exit} status. */
final class CommandFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  private final int status;

  CommandFailure(int status, String message) {
    super(message);
    this.status = status;
  }

  static CommandFailure usage(String message) {
    return new CommandFailure(Exit.USAGE, message);
  }

  /** Blames the file that the user named, whichever one the failure speaks of. */
  static CommandFailure about(Object file, IOException failure) {
    return usage(file + ": " + Failures.reason(failure));
  }

  /** Ends the command as badly used, unless the condition holds. */
  static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw usage(otherwise);
    }
  }

  int status() {
    return status;
  }
}
