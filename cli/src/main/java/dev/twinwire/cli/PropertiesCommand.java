package dev.twinwire.cli;

import static dev.twinwire.cli.CommandFailure.require;

import dev.twinwire.properties.PropertySuite;
import dev.twinwire.properties.PropertySuite.Entry;
import java.io.IOException;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code twinwire properties}, which {@code scripts/properties} starts. */
@Command(
    name = "properties",
    description = {
      "Run the property-based tests on a device, or on the simulator.",
      "A failure prints its shrunk sample, and the command that repeats it."
    })
final class PropertiesCommand implements Callable<Integer> {
  private static final int MOST_TRIES = 1_000_000;

  @Mixin private SubjectOptions device = new SubjectOptions();

  @Mixin
  private SuiteOptions suite =
      new SuiteOptions(ThreadLocalRandom.current().nextInt(1, Integer.MAX_VALUE));

  @Option(
      names = "--tries",
      paramLabel = "N",
      description = "How many samples each property gets (default: 60 to 200).")
  private @Nullable Integer tries;

  @Mixin private Output output = new Output();

  @Override
  public Integer call() throws IOException {
    require(
        tries == null || (tries >= 1 && tries <= MOST_TRIES),
        "--tries must be from 1 to " + MOST_TRIES + ", not " + tries);
    List<Entry> entries = suite.select(PropertySuite.entries(), Entry::name);
    if (suite.wantsList()) {
      return suite.list(entries, Entry::name, Entry::summary, output);
    }
    PropertySuite properties =
        new PropertySuite(
            device.subject(suite.seed()),
            suite.seed(),
            tries == null ? OptionalInt.empty() : OptionalInt.of(tries),
            this::command);
    return suite.run(
        progress -> {
          // At once, in case a device takes the process down.
          output.text("seed " + suite.seed());
          return properties.run(entries, progress);
        },
        output);
  }

  private String command(String name) {
    return "scripts/properties %s %s --seed %s%s"
        .formatted(
            name, device.asArguments(), suite.seed(), tries == null ? "" : " --tries " + tries);
  }
}
