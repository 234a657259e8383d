package dev.twinwire.properties.mutants;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;

/** A patch that puts one mistake into the library. Its paths are relative to the working folder. */
record Mutant(Path patch) {
  private static final String CHANGED_FILE = "+++ b/";

  /** Something other than the mutant's mistake went wrong, which must not count as a catch. */
  static final class Unusable extends Exception {
    private static final long serialVersionUID = 1;

    Unusable(String message) {
      super(message);
    }
  }

  /** Takes a folder for the results, and then the patches, which it only compiles. */
  public static void main(String[] arguments) throws Exception {
    for (String patch : List.of(arguments).subList(1, arguments.length)) {
      Mutant mutant = new Mutant(Path.of(patch));
      Path folder = Path.of(arguments[0], mutant.name()).toAbsolutePath();
      mutant.build(
          folder.resolve("sources"),
          folder.resolve("classes"),
          System.getProperty("java.class.path"));
    }
  }

  String name() {
    return patch.getFileName().toString().replaceFirst("\\.patch$", "");
  }

  /** Patches copies of the files that it changes, and compiles those alone into {@code classes}. */
  void build(Path sources, Path classes, String classPath)
      throws IOException, InterruptedException, Unusable {
    List<String> arguments =
        new ArrayList<>(List.of("-proc:none", "-cp", classPath, "-d", classes.toString()));
    for (String line : Files.readAllLines(patch)) {
      if (line.startsWith(CHANGED_FILE)) {
        Path original = Path.of(line.substring(CHANGED_FILE.length()));
        if (!Files.exists(original)) {
          throw new Unusable("no longer applies: there is no " + original);
        }
        Path copy = sources.resolve(original);
        Files.createDirectories(copy.getParent());
        arguments.add(Files.copy(original, copy).toString());
      }
    }
    apply(sources);
    StringWriter messages = new StringWriter();
    PrintWriter out = new PrintWriter(messages, true);
    ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
    if (javac.run(out, out, arguments.toArray(String[]::new)) != 0) {
      throw new Unusable("does not compile:\n" + messages);
    }
  }

  private void apply(Path sources) throws IOException, InterruptedException, Unusable {
    ProcessBuilder command =
        new ProcessBuilder("git", "apply", "--unidiff-zero", patch.toAbsolutePath().toString())
            .directory(sources.toFile())
            .redirectErrorStream(true);
    // The copy lies inside the checkout, which git must not find.
    command.environment().put("GIT_DIR", sources.resolve(".git").toString());
    Process git = command.start();
    String messages = new String(git.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    if (git.waitFor() != 0) {
      throw new Unusable("no longer applies:\n" + messages);
    }
  }
}
