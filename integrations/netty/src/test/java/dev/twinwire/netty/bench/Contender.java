package dev.twinwire.netty.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A {@link Server} and a {@link Client} process. Each ends when its standard input does. */
final class Contender implements AutoCloseable {
  final String name;
  private final Process server;
  private final Process client;

  Contender(String name) throws IOException {
    this.name = name;
    server = start(Server.class, name);
    client = start(Client.class, (name + " " + answer(server)).split(" ", -1));
  }

  /** Returns a figure for each kind of work. */
  double[] measure() throws IOException {
    double[] figures = new double[Benchmark.Work.values().length];
    int column = 0;
    for (Benchmark.Work work : Benchmark.Work.values()) {
      client.outputWriter().append(work.name()).append('\n').flush();
      figures[column++] = Double.parseDouble(answer(client));
    }
    return figures;
  }

  private String answer(Process process) throws IOException {
    String line = process.inputReader().readLine();
    if (line == null) {
      throw new IOException("a process on " + name + " has failed");
    }
    return line;
  }

  private static Process start(Class<?> main, String... args) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("--enable-native-access=ALL-UNNAMED");
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(args));
    return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  @Override
  public void close() throws IOException {
    for (Process process : List.of(client, server)) {
      process.getOutputStream().close();
      process.onExit().join();
    }
  }
}
