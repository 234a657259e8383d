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
    },
    footer = {
      "%nBoth ends run in this process, on one device. To check a link between two hosts, "
          + "use scenarios. Under a low 'ulimit -l', allocator checks and counts the refusals of "
          + "its large buffers.",
      "%nA pass lists how often the tries reached each situation of interest. A failure is "
          + "shrunk for up to 45s. The JSON keys are those of conformance, with seed, and each "
          + "property is one case."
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
      description =
          "How many samples each property gets, up to 1000000 (default: 100; 200 for cluster, and"
              + " 60 for remote-memory).")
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
