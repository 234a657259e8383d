package dev.twinwire.properties.memory;

import dev.twinwire.Twinwire;
import dev.twinwire.memory.Block;
import dev.twinwire.memory.MemoryClient;
import dev.twinwire.memory.MemoryException;
import dev.twinwire.memory.MemoryException.Reason;
import dev.twinwire.memory.MemoryServer;
import dev.twinwire.memory.Space;
import dev.twinwire.memory.Transaction;
import dev.twinwire.properties.run.Run;
import dev.twinwire.scenarios.conformance.Check;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** Runs steps through one client process after another, beside the model. */
final class Lives {
  private static final String SPACE = "model";

  /** Small enough that some runs fill it. */
  private static final long CAPACITY = 256 << 10;

  private final Hosts hosts;
  private final MemoryServer server;
  private final Run run;
  private final int pageEntries;
  private final Random paint = new Random(0);
  private final Queue<Step> steps = new ArrayDeque<>();
  private MapModel committed = new MapModel();
  private MapModel working = committed;
  private boolean inCommit;
  private int lives;

  private Lives(Hosts hosts, MemoryServer server, Run run, int pageEntries) {
    this.hosts = hosts;
    this.server = server;
    this.run = run;
    this.pageEntries = pageEntries;
  }

  static void run(Hosts hosts, Run run, int pageEntries, List<Step> script) {
    try (Twinwire context = hosts.openServer();
        MemoryServer server = MemoryServer.start(context, 0, CAPACITY)) {
      new Lives(hosts, server, run, pageEntries).run(script);
      Check.equal("bytes in use at the end", 0, server.statistics().usedBytes());
      run.reach("commits", server.statistics().commits());
    }
  }

  private void run(List<Step> script) {
    steps.addAll(script);
    live(client -> client.create(SPACE), Space::close);
    while (!steps.isEmpty()) {
      live(this::recover, space -> new Life(space).work());
    }
    live(this::recover, Space::destroy);
  }

  /** Runs a process to its death. Every other one recovers lazily. */
  private void live(Function<MemoryClient, Space> open, Consumer<Space> program) {
    boolean lazy = ++lives % 2 == 1;
    List<Space> opened = new ArrayList<>();
    hosts.live(
        context -> {
          MemoryClient.Builder client = MemoryClient.builder(context, server.address());
          opened.add(open.apply(withSmallPages(client).lazy(lazy).build()));
          program.accept(opened.getFirst());
        },
        () -> opened.forEach(Space::close));
  }

  /** The page size of listings is no part of the API. */
  private MemoryClient.Builder withSmallPages(MemoryClient.Builder client) {
    try {
      Method setter = MemoryClient.Builder.class.getDeclaredMethod("pageEntries", int.class);
      setter.setAccessible(true);
      setter.invoke(client, pageEntries);
      return client;
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot set the page size of listings", e);
    }
  }

  private Space recover(MemoryClient client) {
    Space recovered = client.recover(SPACE);
    if (inCommit) {
      boolean applied = recovered.version() == working.version;
      committed = applied ? working : committed;
      run.reach("crashes in a commit that " + (applied ? "took place" : "did not"));
    }
    inCommit = false;
    Check.equal("the version after a recovery", committed.version, recovered.version());
    committed.verify(recovered);
    return recovered;
  }

  /** One client, which works until it crashes or the steps run out. */
  private final class Life {
    private final Space space;
    private Transaction tx;

    Life(Space space) {
      this.space = space;
      begin();
    }

    private void work() {
      while (!steps.isEmpty()) {
        switch (steps.remove()) {
          case Step.Allocate step -> allocate(step);
          case Step.Write step -> withBlock(step.pick(), tag -> write(tag, step));
          case Step.Free step -> withBlock(step.pick(), this::free);
          case Step.SetRoot step -> withBlock(step.pick(), this::setRoot);
          case Step.Commit _ -> commit();
          case Step.Rollback _ -> rollBack();
          case Step.BreakInCommit step -> commitThroughBreak(step.events());
          case Step.Crash _ -> {
            return;
          }
          case Step.CrashInCommit step -> {
            hosts.crashAfter(step.events(), step.silently());
            commit();
            return;
          }
        }
      }
    }

    private void allocate(Step.Allocate step) {
      String tag = "t" + step.name();
      if (working.blocks.containsKey(tag)) {
        try {
          tx.allocate(tag, step.size());
        } catch (RuntimeException e) {
          Check.that(e.toString().contains("already"), "a taken tag was refused with " + e);
          return;
        }
        throw new AssertionError("the tag " + tag + " was allocated twice");
      }
      byte[] bytes = new byte[step.size()];
      Block block = tx.allocate(tag, bytes.length);
      if (step.filled()) {
        paint.nextBytes(bytes);
        block.segment().copyFrom(MemorySegment.ofArray(bytes));
      }
      working.blocks.put(tag, bytes);
    }

    private void write(String tag, Step.Write step) {
      byte[] bytes = Objects.requireNonNull(working.blocks.get(tag)).clone();
      int offset = step.offset() % (bytes.length + 1);
      byte[] change = new byte[Math.min(step.length(), bytes.length - offset)];
      paint.nextBytes(change);
      System.arraycopy(change, 0, bytes, offset, change.length);
      working.blocks.put(tag, bytes);
      space.block(tag).segment().asSlice(offset).copyFrom(MemorySegment.ofArray(change));
      tx.mark(space.block(tag), offset, change.length);
    }

    private void free(String tag) {
      tx.free(tag);
      working.blocks.remove(tag);
    }

    private void setRoot(String tag) {
      tx.setRoot(space.block(tag));
      working.root = tag;
    }

    private void withBlock(int pick, Consumer<String> action) {
      if (!working.blocks.isEmpty()) {
        action.accept(working.pick(pick));
      }
    }

    private void commit() {
      inCommit = true;
      try {
        tx.commit();
        committed = working;
        inCommit = false;
        begin();
      } catch (MemoryException e) {
        if (e.reason() != Reason.FULL) {
          throw e;
        }
        inCommit = false;
      }
    }

    private void commitThroughBreak(int events) {
      Runnable callOff = hosts.breakAfter(events);
      try {
        tx.commit();
      } catch (MemoryException e) {
        Check.that(
            Set.of(Reason.FULL, Reason.DISCONNECTED, Reason.IN_DOUBT).contains(e.reason()),
            "a commit on a broken connection failed with " + e);
        run.reach(
            "commits that a broken connection left in doubt",
            e.reason() == Reason.IN_DOUBT ? 1 : 0);
      }
      callOff.run();
      space.reconnect();
      if (tx.state() == Transaction.State.COMMITTED) {
        committed = working;
        begin();
      }
      Check.equal("commits at the server", committed.version, server.statistics().commits());
    }

    private void rollBack() {
      working.verify(space);
      tx.rollback();
      committed.verify(space);
      begin();
    }

    private void begin() {
      tx = space.begin();
      working = committed.next();
    }
  }
}
