package dev.twinwire.netty.bench;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Compares the transport with Netty's epoll, between two processes. Each round runs every contender
 * in new JVMs, and a ratio compares figures of one round.
 */
public final class Benchmark {
  enum Work {
    ROUND_TRIP("64 B round trip, median, in us"),
    SAME_BUFFER("1 MiB writes of one buffer, in MiB/s"),
    NEW_BUFFERS("1 MiB writes, each allocated and filled, in MiB/s");

    final String title;

    Work(String title) {
      this.title = title;
    }
  }

  private Benchmark() {}

  /** Takes the number of rounds, and then the contenders beside epoll. */
  public static void main(String[] args) throws IOException, InterruptedException {
    int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 5;
    Map<String, List<double[]>> figures = new LinkedHashMap<>();
    figures.put(Transport.EPOLL, new ArrayList<>());
    (args.length > 1
            ? List.of(args).subList(1, args.length)
            : List.of(Transport.EPOLL_LARGE_READS, "shm", "tcp"))
        .forEach(name -> figures.put(name, new ArrayList<>()));
    for (int round = 0; round < rounds; round++) {
      for (var contender : figures.entrySet()) {
        contender.getValue().add(run(contender.getKey()));
      }
    }
    for (Work work : Work.values()) {
      System.out.println(work.title);
      figures.forEach((name, own) -> print(name, work, own, figures.get(Transport.EPOLL)));
    }
  }

  private static void print(String name, Work work, List<double[]> own, List<double[]> epoll) {
    int column = work.ordinal();
    double[] values = own.stream().mapToDouble(each -> each[column]).toArray();
    double[] ratios =
        IntStream.range(0, values.length)
            .mapToDouble(round -> values[round] / epoll.get(round)[column])
            .sorted()
            .toArray();
    System.out.printf(
        "  %-15s %9.1f   %.2f of epoll (%.2f to %.2f)%n",
        name, median(values), median(ratios), ratios[0], ratios[ratios.length - 1]);
  }

  private static double median(double[] values) {
    double[] sorted = DoubleStream.of(values).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  private static double[] run(String contender) throws IOException, InterruptedException {
    Process server = start(Server.class, contender);
    try {
      String ports = server.inputReader().readLine();
      if (ports == null) {
        throw new IOException("the server on " + contender + " did not start");
      }
      Process client = start(Client.class, (contender + " " + ports).split(" "));
      double[] figures = client.inputReader().lines().mapToDouble(Double::parseDouble).toArray();
      if (client.waitFor() != 0) {
        throw new IOException("the client on " + contender + " has failed");
      }
      return figures;
    } finally {
      server.getOutputStream().close();
      server.waitFor();
    }
  }

  private static Process start(Class<?> main, String... args) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("--enable-native-access=ALL-UNNAMED");
    command.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    command.addAll(List.of(args));
    return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }
}
