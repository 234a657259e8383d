package dev.twinwire.shm;

import dev.twinwire.Settings;
import dev.twinwire.SharedWorker;
import dev.twinwire.Twinwire;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A process that answers calls with their body, until its input ends. It prints its port. */
public final class Echo {
  static final int HANDLER = 1;

  private Echo() {}

  /** Starts one behind a prefix, such as a command that sets a limit. */
  static Process start(List<String> prefix, String... arguments) throws IOException {
    List<String> command = new ArrayList<>(prefix);
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("--enable-native-access=ALL-UNNAMED", "-XX:TieredStopAtLevel=1"));
    command.addAll(List.of("-XX:-UsePerfData", "-cp", System.getProperty("java.class.path")));
    command.add(Echo.class.getName());
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command).redirectErrorStream(true).start();
  }

  /** With a port, it connects there instead. */
  public static void main(String[] arguments) throws Exception {
    try (Twinwire twinwire = Twinwire.open(Settings.builder().backend("shm").build())) {
      SharedWorker worker = twinwire.newSharedWorker();
      if (arguments.length > 0) {
        int port = Integer.parseInt(arguments[0]);
        worker.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
        return;
      }
      worker.handleBlocking(HANDLER, call -> call.reply(call.body()));
      System.out.println(worker.listen(0).address().getPort());
      System.in.readAllBytes();
    }
  }
}
