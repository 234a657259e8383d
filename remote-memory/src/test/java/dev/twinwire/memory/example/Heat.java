package dev.twinwire.memory.example;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import dev.twinwire.memory.Block;
import dev.twinwire.memory.MemoryClient;
import dev.twinwire.memory.Space;
import dev.twinwire.memory.Transaction;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;

/**
 * Heat spreads along a rod. Kill the program at any moment: it resumes, to the same result.
 *
 * <p>Start {@code ./twinwire memory serve}, and run this from the root of the checkout. Kill it,
 * and run it again with {@code resume} in place of {@code start}.
 *
 * <pre>
 * java --enable-native-access=ALL-UNNAMED -cp cli/target/twinwire-cli.jar \
 *     remote-memory/src/test/java/dev/twinwire/memory/example/Heat.java \
 *     127.0.0.1 7480 start 100000
 * </pre>
 */
public final class Heat {
  static final int CELLS = 1000;

  private Heat() {}

  /** Arguments: HOST PORT start|resume STEPS. */
  public static void main(String[] args) {
    if (args.length != 4 || !List.of("start", "resume").contains(args[2])) {
      throw new IllegalArgumentException("usage: Heat HOST PORT start|resume STEPS");
    }
    InetSocketAddress server = new InetSocketAddress(args[0], Integer.parseInt(args[1]));
    try (Twinwire twinwire = Twinwire.open(Settings.builder().backend("tcp").build())) {
      run(twinwire, server, args[2].equals("resume"), Long.parseLong(args[3]));
    }
  }

  private static void run(Twinwire twinwire, InetSocketAddress server, boolean resume, long steps) {
    // doc:begin heat
    MemoryClient client = MemoryClient.of(twinwire, server);
    try (Space space = resume ? client.recover("heat") : client.create("heat")) {
      if (space.root().isEmpty()) {
        try (Transaction tx = space.begin()) {
          tx.setRoot(tx.allocate("step", Long.BYTES));
          tx.allocate("rod", CELLS * 8L).segment().setAtIndex(JAVA_DOUBLE, 0, 100);
          tx.commit();
        }
      }
      Block step = space.root().orElseThrow();
      Block rod = space.block("rod", CELLS * 8L);
      long done = step.segment().get(JAVA_LONG, 0);
      System.out.println("from step " + done);

      while (done < steps) {
        try (Transaction tx = space.begin()) {
          tx.mark(step);
          tx.mark(rod, 8, (CELLS - 2) * 8L); // The ends keep their temperatures.
          diffuse(rod.segment());
          step.segment().set(JAVA_LONG, 0, ++done);
          tx.commit();
        }
      }
      System.out.println("heat " + total(rod.segment()));
    }
    // doc:end
  }

  static void diffuse(MemorySegment rod) {
    double[] old = rod.toArray(JAVA_DOUBLE);
    for (int i = 1; i < old.length - 1; i++) {
      rod.setAtIndex(JAVA_DOUBLE, i, (old[i - 1] + 2 * old[i] + old[i + 1]) / 4);
    }
  }

  static double total(MemorySegment rod) {
    return Arrays.stream(rod.toArray(JAVA_DOUBLE)).sum();
  }
}
