package dev.twinwire.cli;

import dev.twinwire.spi.TransportException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.UnmatchedArgumentException;

/** Turns what goes wrong into one line and an exit status. Only a bug gets a stack trace. */
final class Failures {
  private Failures() {}

  static int badUsage(ParameterException mistake, String[] args) {
    CommandLine command = mistake.getCommandLine();
    if (!command.getSubcommands().isEmpty()
        && (args.length == 0 || args[args.length - 1].equals(command.getCommandName()))
        && !(mistake instanceof UnmatchedArgumentException)) {
      command.usage(command.getErr());
      return Exit.USAGE;
    }
    String hint = "see '" + command.getCommandSpec().qualifiedName() + " --help'";
    if (mistake instanceof UnmatchedArgumentException unmatched
        && !unmatched.getSuggestions().isEmpty()) {
      hint = "did you mean '" + unmatched.getSuggestions().getFirst() + "'? " + hint;
    }
    return report(command, Exit.USAGE, mistake.getMessage() + " (" + hint + ")");
  }

  static int failedRun(Exception failure, CommandLine command, ParseResult unused) {
    return switch (failure) {
      case CommandFailure e -> report(command, e.status(), e.getMessage());
      case TransportException e -> report(command, status(e), e.getMessage());
      case IOException e -> report(command, Exit.USAGE, describe(e));
      case UncheckedIOException e ->
          report(command, Exit.USAGE, describe(Objects.requireNonNull(e.getCause())));
      default -> {
        failure.printStackTrace(command.getErr());
        yield report(command, Exit.FAILED, "internal error: " + failure);
      }
    };
  }

  private static int status(TransportException refusal) {
    return switch (refusal.reason()) {
      case UNAVAILABLE -> Exit.UNAVAILABLE;
      case ADDRESS_IN_USE -> Exit.USAGE;
      default -> Exit.FAILED;
    };
  }

  private static String describe(IOException failure) {
    return switch (failure) {
      case NoSuchFileException e -> e.getFile() + ": no such file or folder";
      case AccessDeniedException e -> e.getFile() + ": permission denied";
      case FileAlreadyExistsException e -> e.getFile() + ": already exists";
      default -> Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    };
  }

  private static int report(CommandLine command, int status, @Nullable String message) {
    command.getOut().flush();
    command.getErr().println(command.getCommandSpec().qualifiedName() + ": " + message);
    command.getErr().flush();
    return status;
  }
}
