package dev.twinwire.core.lifecycle;

import dev.twinwire.AcceptHandler;
import dev.twinwire.core.operation.Door;
import dev.twinwire.core.operation.Requests;
import java.util.ArrayList;
import java.util.List;

/** A user's accept handler, and whether handshakes may ask it now. */
public final class Gate {
  final Door door;
  final AcceptHandler handler;

  private final Requests requests;

  /** The decisions of handshakes that were under way at the pause. No other starts during it. */
  private final List<Runnable> deferred = new ArrayList<>(0);

  private boolean open = true;
  private boolean paused;

  public Gate(Door door, Requests requests, AcceptHandler handler) {
    this.door = door;
    this.requests = requests;
    this.handler = handler;
  }

  public boolean isOpen() {
    return open;
  }

  public boolean isPaused() {
    return paused;
  }

  public void pause() {
    paused = open;
  }

  public void resume() {
    paused = false;
    deferred.forEach(requests::noticeUrgently);
    deferred.clear();
  }

  public void close() {
    open = false;
    resume();
  }

  void defer(Runnable decision) {
    deferred.add(decision);
  }
}
