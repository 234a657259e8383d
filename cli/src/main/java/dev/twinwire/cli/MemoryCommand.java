package dev.twinwire.cli;

import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import java.nio.charset.StandardCharsets;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** The group of commands that keep files in a memory server. */
@Command(
    name = "memory",
    description = "Serve recoverable remote memory, or keep files in it.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      MemoryServeCommand.class,
      MemoryPutCommand.class,
      MemoryGetCommand.class,
      MemoryListCommand.class,
      MemoryRemoveCommand.class
    })
final class MemoryCommand {
  static final int DEFAULT_PORT = 7480;

  private MemoryCommand() {}

  static Twinwire open(BackendOptions backend, Settings.Builder settings) {
    if (backend.isSim()) {
      throw CommandFailure.usage(
          "a simulation ends with its process; choose --backend tcp or verbs");
    }
    return backend.open(settings);
  }

  /** Checks a tag or a space's name before anything is connected. */
  static final class Name implements ITypeConverter<String> {
    private static final int MAX_BYTES = 255;

    @Override
    public String convert(String text) {
      int bytes = text.getBytes(StandardCharsets.UTF_8).length;
      if (bytes == 0 || bytes > MAX_BYTES) {
        throw new TypeConversionException(
            "it must be 1 to " + MAX_BYTES + " bytes of UTF-8, not " + bytes);
      }
      // The JVM turns every byte that it cannot decode into this one, so that names would collide.
      if (text.indexOf(0xFFFD) >= 0) {
        throw new TypeConversionException("it is not text in this locale; try LC_ALL=C.UTF-8");
      }
      return text;
    }
  }
}
