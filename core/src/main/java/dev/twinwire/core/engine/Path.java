package dev.twinwire.core.engine;

import dev.twinwire.core.device.Nic;
import dev.twinwire.core.util.LongMap;

/** One way to reach peers: a device, and the connections on it. */
final class Path {
  final Nic nic;
  final Outfitter outfitter;
  final Poller poller;

  /** By the numbers of their queue pairs, which mean nothing on another path. */
  final LongMap<Session> sessions = new LongMap<>();

  final LongMap<PathRace.Attempt> attempts = new LongMap<>();

  private final Engine engine;

  Path(Engine engine, Nic nic) {
    this.engine = engine;
    this.nic = nic;
    outfitter = new Outfitter(engine, nic);
    poller = new Poller(engine, nic, this);
  }

  /** A peer whose packet window is known never to widen starts with all of it. */
  int firstPacketWindow(int widest, boolean mayWiden) {
    int sharers = mayWiden ? sessions.size() + 1 : 1;
    return nic.answersWithoutHost()
        ? engine.receiveBudget.packets.firstWindow(sharers, widest)
        : widest;
  }
}
