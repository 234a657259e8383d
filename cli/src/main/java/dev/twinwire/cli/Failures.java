package dev.twinwire.cli;

import dev.twinwire.LimitException;
import dev.twinwire.cli.perf.PerfException;
import dev.twinwire.scenarios.suite.Shortage;
import dev.twinwire.spi.TransportException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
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
    return report(command, Exit.USAGE, complaint(mistake) + " (" + hint + ")");
  }

  private static String complaint(ParameterException mistake) {
    if (mistake instanceof UnmatchedArgumentException unmatched
        && !unmatched.isUnknownOption()
        && !unmatched.getUnmatched().isEmpty()) {
      String word = "'" + unmatched.getUnmatched().getFirst() + "'";
      return mistake.getCommandLine().getSubcommands().isEmpty()
          ? word + " is one argument too many"
          : "there is no command " + word;
    }
    return String.valueOf(mistake.getMessage());
  }

  /** Fails a command that went well, but whose report was lost to a full disk or a closed pipe. */
  static int lostOutput(CommandLine command) {
    return report(command, Exit.USAGE, "cannot write to standard output");
  }

  static int failedRun(Exception failure, CommandLine command, ParseResult unused) {
    if (Shortage.behind(failure) != null) {
      return report(command, Exit.USAGE, SmallHeap.advice());
    }
    return switch (failure) {
      case PerfException e -> report(command, Exit.FAILED, e.getMessage());
      case CommandFailure e -> report(command, e.status(), e.getMessage());
      case TransportException e -> report(command, status(e), e.getMessage());
      case LimitException e -> report(command, Exit.FAILED, e.getMessage());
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
    return failure instanceof FileSystemException e && e.getFile() != null
        ? e.getFile() + ": " + reason(e)
        : reason(failure);
  }

  /** Says what is wrong with a file, without naming it. */
  static String reason(IOException failure) {
    return switch (failure) {
      case NoSuchFileException _ -> "no such file or folder";
      case AccessDeniedException _ -> "permission denied";
      case FileAlreadyExistsException _ -> "already exists";
      case FileSystemException e when e.getReason() != null ->
          Objects.requireNonNull(e.getReason());
      default -> Objects.requireNonNullElse(failure.getMessage(), failure.toString());
    };
  }

  private static int report(CommandLine command, int status, @Nullable String message) {
    command.getOut().flush();
    // A complaint about usage quotes what the user typed; a failed check may need several lines.
    String text = status == Exit.USAGE ? Text.printable(String.valueOf(message)) : message;
    command.getErr().println(command.getCommandSpec().qualifiedName() + ": " + text);
    command.getErr().flush();
    return status;
  }
}
