package dev.twinwire.cli;

import static dev.twinwire.cli.CommandFailure.require;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;

/** Checks where a result is to go before the work is done, and changes nothing there. */
final class Destinations {
  private Destinations() {}

  /** Ends the command unless the file can be written, or created in a folder that exists. */
  static void requireFile(Path file) {
    require(!Files.isDirectory(file), file + ": is a folder");
    if (Files.exists(file)) {
      require(Files.isWritable(file), file + ": permission denied");
    } else {
      requireWritableFolder(parent(file));
    }
  }

  /** Ends the command unless files can be written in the folder, once it has been created. */
  static void requireFolder(Path folder) {
    Path existing = folder;
    while (!Files.exists(existing)) {
      existing = parent(existing.toAbsolutePath());
    }
    requireWritableFolder(existing);
  }

  private static void requireWritableFolder(Path folder) {
    require(Files.exists(folder), folder + ": no such folder");
    require(Files.isDirectory(folder), folder + ": is not a folder");
    require(Files.isWritable(folder), folder + ": permission denied");
  }

  private static Path parent(Path file) {
    return Objects.requireNonNullElse(file.getParent(), Path.of("."));
  }
}
