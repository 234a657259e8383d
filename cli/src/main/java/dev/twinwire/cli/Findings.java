package dev.twinwire.cli;

import dev.twinwire.core.settings.Words;
import dev.twinwire.scenarios.fuzz.Campaign;
import dev.twinwire.scenarios.script.Script;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/** Prints and saves the failing scripts of a campaign. */
final class Findings {
  private static final int MOST_PRINTED_STEPS = 60;

  private final Path folder;
  private final BackendOptions backend;
  private final Output output;

  Findings(Path folder, BackendOptions backend, Output output) {
    this.folder = folder;
    this.backend = backend;
    this.output = output;
  }

  /**
   * Prints a finding before it saves it, so that it is not lost if the folder cannot be written.
   */
  Map<String, Object> report(String name, Campaign.Finding finding) throws IOException {
    Script shrunk = finding.shrunk();
    String message = finding.failure().describe(shrunk);
    output.text("FAILED %s: %s".formatted(name, message));
    output.text(
        "shrunk from %d steps to %d"
            .formatted(finding.original().steps().size(), shrunk.steps().size()));
    if (shrunk.steps().size() <= MOST_PRINTED_STEPS) {
      output.text("\n" + shrunk.toString().indent(4).replaceAll("(?m) +$", ""));
    }
    String script =
        String.join("", message.lines().map(line -> "# " + line + "\n").toList()) + shrunk;
    Path file = save(folder, name + (backend.isSim() ? "" : "-" + backend.name()), script);
    String replay = ScriptFiles.replayCommand(file, backend);
    output.text("replay it with: " + replay + "\n");
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("check", Words.of(finding.failure().check()));
    json.put("message", message);
    json.put("file", file.toString());
    json.put("steps", shrunk.steps().size());
    json.put("replay", replay);
    return json;
  }

  /** Never replaces another script, which may be an earlier finding or the one being swept. */
  static Path save(Path folder, String name, String script) throws IOException {
    Files.createDirectories(folder);
    byte[] bytes = script.getBytes(StandardCharsets.UTF_8);
    for (int copy = 1; ; copy++) {
      Path file = folder.resolve(name + (copy == 1 ? "" : "." + copy) + ".tw");
      try {
        return Files.write(file, bytes, StandardOpenOption.CREATE_NEW);
      } catch (FileAlreadyExistsException _) {
        if (Files.isRegularFile(file) && Arrays.equals(Files.readAllBytes(file), bytes)) {
          return file;
        }
      }
    }
  }
}
