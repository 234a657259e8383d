package dev.twinwire.cli;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ScopeType;

/** The entry point, and the list of subcommands. */
@Command(
    name = "twinwire",
    description = "RDMA messaging for the JVM, with a deterministic twin of the NIC.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      DemoCommand.class,
      DoctorCommand.class,
      ConformanceCommand.class,
      ScenariosCommand.class,
      PropertiesCommand.class,
      FuzzCommand.class,
      ReplayCommand.class,
      PerfCommand.class,
      RpingCommand.class,
      MemoryCommand.class,
    },
    scope = ScopeType.INHERIT,
    mixinStandardHelpOptions = true,
    versionProvider = Twinwire.Version.class,
    sortOptions = false,
    usageHelpWidth = 100,
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {
      "0:all held",
      "1:a check or a transfer failed",
      "2:bad usage or input, or too small a Java heap",
      "3:the backend is unavailable"
    })
public final class Twinwire {
  private Twinwire() {}

  /** Runs one command and exits with its status. */
  public static void main(String[] args) {
    SmallHeap.watch();
    CommandLine command = commandLine();
    int status = command.execute(args);
    System.exit(
        status == Exit.OK && System.out.checkError() ? Failures.lostOutput(command) : status);
  }

  static CommandLine commandLine() {
    return new CommandLine(new Twinwire())
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .registerConverter(Duration.class, new Converters.Time())
        .registerConverter(Path.class, new Converters.FileName())
        .registerConverter(InetAddress.class, new Converters.Address())
        .registerConverter(InetSocketAddress.class, new Converters.HostAndPort())
        .setParameterExceptionHandler(Failures::badUsage)
        .setExecutionExceptionHandler(Failures::failedRun);
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Twinwire.class.getPackage().getImplementationVersion();
      return new String[] {
        "twinwire "
            + Objects.requireNonNullElse(version, "(unpackaged)")
            + " on Java "
            + Runtime.version()
      };
    }
  }
}
