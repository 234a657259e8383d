package dev.twinwire.cli;

import dev.twinwire.scenarios.exec.Target;
import dev.twinwire.scenarios.script.Script;
import dev.twinwire.scenarios.script.ScriptException;
import dev.twinwire.scenarios.script.ScriptParser;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;

/** What {@code fuzz} and {@code replay} share. */
final class ScriptFiles {
  private ScriptFiles() {}

  static Target target(BackendOptions backend) {
    InetAddress address = backend.address();
    return backend.isSim() ? Target.simulator() : Target.real(backend.create(), address);
  }

  static Script read(Path file) throws IOException {
    if (Files.isDirectory(file)) {
      throw CommandFailure.usage(file + ": is a folder, not a script");
    }
    try {
      return ScriptParser.read(file);
    } catch (ScriptException e) {
      throw CommandFailure.usage(file + ": " + e.getMessage());
    }
  }

  /** Returns a command line that a POSIX shell takes as it stands. */
  static String replayCommand(Path file, BackendOptions backend) {
    String path = (file.toString().startsWith("-") ? "./" : "") + file;
    InetAddress address = backend.address();
    return "./twinwire replay "
        + (path.matches("[\\w./-]+") ? path : "'" + path.replace("'", "'\\''") + "'")
        + (backend.isSim() ? "" : " --backend " + backend.name())
        + (address == null ? "" : " --address " + address.getHostAddress());
  }
}
