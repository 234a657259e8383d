package dev.twinwire.scenarios.harness;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link Program} in a JVM of its own: both the parent's handle and the child's entry point. */
public final class ChildProcess implements Peer {
  private static final String READY = "ready ";
  private static final String DEFAULT_ADDRESS = "-";

  private final Process process;
  private final ByteArrayOutputStream output = new ByteArrayOutputStream();
  private String announcement = "";

  ChildProcess(
      String backend,
      @Nullable InetAddress address,
      Class<? extends Program> program,
      List<String> arguments) {
    List<String> command = new ArrayList<>();
    command.add(backend);
    command.add(address == null ? DEFAULT_ADDRESS : address.getHostAddress());
    command.add(program.getName());
    command.addAll(arguments);
    try {
      process = ChildJvm.running(ChildProcess.class, command).start();
    } catch (IOException e) {
      throw new UncheckedIOException("cannot start a child process", e);
    }
  }

  /** Reads what the child has printed so far, without blocking: the caller has workers to drive. */
  boolean isReady() {
    boolean alive = process.isAlive();
    try {
      InputStream in = process.getInputStream();
      output.writeBytes(in.readNBytes(in.available()));
    } catch (IOException e) {
      throw new UncheckedIOException("cannot read from the child process", e);
    }
    String text = output.toString(StandardCharsets.UTF_8);
    int start = text.indexOf(READY);
    int end = start < 0 ? -1 : text.indexOf('\n', start);
    if (end >= 0) {
      announcement = text.substring(start + READY.length(), end).strip();
      return true;
    }
    if (!alive) {
      throw new AssertionError("the child process ended with " + process.exitValue() + ": " + text);
    }
    return false;
  }

  @Override
  public String announcement() {
    return announcement;
  }

  @Override
  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  /** Runs BACKEND ADDRESS PROGRAM [ARGUMENT...] until it is killed, or its parent has gone. */
  public static void main(String[] args) throws ClassNotFoundException {
    InetAddress address = args[1].equals(DEFAULT_ADDRESS) ? null : InetAddress.ofLiteral(args[1]);
    Program program = instantiate(Class.forName(args[2]).asSubclass(Program.class));
    Thread.ofPlatform().daemon().start(ChildProcess::haltWithParent);

    Node node = Runner.standAlone(Venue.real(ChildJvm.provider(args[0]), address)).node("peer");
    System.out.println(READY + program.start(node, List.of(args).subList(3, args.length)));
    node.serveUntil(() -> false);
  }

  static Program instantiate(Class<? extends Program> program) {
    try {
      return program.getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException(program + " needs a public constructor", e);
    }
  }

  private static void haltWithParent() {
    try {
      System.in.readAllBytes();
    } catch (IOException _) {
      // A broken pipe means the same as its end.
    }
    Runtime.getRuntime().halt(0);
  }
}
