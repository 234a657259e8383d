package dev.twinwire.scenarios.harness;

/** A program that can be killed: a child process on a real backend, a host on the simulator. */
public interface Peer {
  /** Returns what {@link Program#start} returned. */
  String announcement();

  /** Kills it as SIGKILL does, and returns when it is dead. May be repeated. */
  void kill();
}
