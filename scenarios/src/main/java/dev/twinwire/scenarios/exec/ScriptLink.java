package dev.twinwire.scenarios.exec;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the checkers know of one connection, or one attempt at one, that a script has made. */
final class ScriptLink {
  private static final String NIC = "sim";

  final int id;
  final End caller;
  final End callee;
  final Hindrance hindrance = new Hindrance();

  /**
   * Whether {@code peerTimeout} can run out on it. A pause alone does not make that so on a NIC,
   * which answers by itself.
   */
  boolean mayFallSilent;

  /** It has had a body or a reply that takes room, which a peer must not stand still with. */
  boolean tookRoom;

  /** Word of its end may not get through, so that only a time-out tells the other side. */
  boolean muted;

  /** The accept handler is to turn it down. */
  boolean rejected;

  /** The connect request ended as done. */
  boolean established;

  /** Nobody listened at some time during the handshake. */
  boolean unheard;

  /** The script has done something after which it may fail at any time. */
  boolean broken;

  /** One of its nodes may have had no room for it at some time during the handshake. */
  boolean crowded;

  boolean partitioned;

  /** A request on it was given up, so that the grace period matters. */
  boolean needsAnswers;

  @Nullable Request connect;

  ScriptLink(int id, ScriptNode from, ScriptNode to) {
    this.id = id;
    this.caller = new End(this, from);
    this.callee = new End(this, to);
  }

  boolean joins(String one, String other) {
    return Set.of(one, other).equals(Set.of(caller.node.name(), callee.node.name()));
  }

  /** Returns the paths that both nodes have, the caller's best first. */
  List<String> commonPaths() {
    return caller.node.paths.stream().filter(callee.node.paths::contains).toList();
  }

  /** Returns whether it may be, or may yet be, on a simulated NIC or on another device. */
  boolean mayUseNic(boolean nic) {
    String chosen = caller.endpoint == null ? "" : caller.endpoint.path();
    return (chosen.isEmpty() ? commonPaths() : List.of(chosen))
        .stream().anyMatch(path -> path.equals(NIC) == nic);
  }

  boolean isHandshaking() {
    return connect == null || (connect.isPending() && !caller.released);
  }

  /** Returns whether both ends are open and nothing has been done to end them. */
  boolean isSound() {
    return !broken && caller.isOpen() && callee.isOpen();
  }
}
