package dev.twinwire.netty.bench;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/**
 * Compares the transport with Netty's epoll, between two processes. Every contender warms up, and
 * then they take turns; a ratio compares figures of one round.
 */
@SuppressWarnings("EnumOrdinal") // A figure's column.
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

  private static final int WARM_UP_ROUNDS = 12;

  private Benchmark() {}

  /** Takes the number of rounds, and then the contenders beside epoll. */
  public static void main(String[] args) throws IOException {
    int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 11;
    List<String> names = new ArrayList<>(List.of(Transport.EPOLL));
    names.addAll(
        args.length > 1
            ? List.of(args).subList(1, args.length)
            : List.of(Transport.EPOLL_LARGE_READS, "shm", "tcp"));
    Map<Contender, List<double[]>> figures = new LinkedHashMap<>();
    try {
      System.out.println("round trips while warming up, in us, 1.5 s apart");
      for (String name : names) {
        Contender contender = new Contender(name);
        figures.put(contender, new ArrayList<>());
        System.out.printf("  %-15s", name);
        for (int round = 0; round < WARM_UP_ROUNDS; round++) {
          System.out.printf(" %.0f", contender.measure()[Work.ROUND_TRIP.ordinal()]);
        }
        System.out.println();
      }
      for (int round = 0; round < rounds; round++) {
        for (var entry : figures.entrySet()) {
          entry.getValue().add(entry.getKey().measure());
        }
      }
    } finally {
      for (Contender contender : figures.keySet()) {
        contender.close();
      }
    }
    List<double[]> epoll = figures.values().iterator().next();
    for (Work work : Work.values()) {
      System.out.println(work.title);
      figures.forEach((contender, own) -> print(contender.name, work, own, epoll));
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
}
