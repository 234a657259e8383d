package dev.twinwire.memory.server;

import dev.twinwire.Call;
import dev.twinwire.Endpoint;
import dev.twinwire.Incoming;
import dev.twinwire.Listener;
import dev.twinwire.Worker;
import dev.twinwire.memory.ServerStatistics;
import dev.twinwire.memory.wire.Protocol;
import dev.twinwire.spi.Host;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Serves remote memory on a worker. All but {@link #statistics} belongs to the worker's thread. */
public final class Service {
  private final Worker worker;
  private final Capacity capacity;
  private final Counters counters = new Counters();
  private final Spaces spaces;
  private final Map<Endpoint, Session> sessions = new LinkedHashMap<>();
  private long accepted;
  private volatile Snapshot published;

  public Service(Host host, Worker worker, long capacityBytes) {
    this.worker = worker;
    this.capacity = new Capacity(host, capacityBytes);
    this.spaces = new Spaces(host, capacity, counters);
    this.published = new Snapshot(capacityBytes, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
  }

  public Listener listen(int port) {
    worker.handle(Protocol.HANDLER, this::serve);
    return worker.listen(port, this::accept);
  }

  /** Returns the counters as of the last reply or disconnection. Any thread. */
  public ServerStatistics statistics() {
    return published;
  }

  /** Ends every session and unmaps every space. The listener must be closed. */
  public void stop() {
    List.copyOf(sessions.values()).forEach(Session::end);
    while (!sessions.isEmpty()) {
      turn();
    }
    spaces.close();
    publish();
  }

  /** Does what there is to do, or sleeps until there may be something. */
  public void turn() {
    if (worker.progress() == 0) {
      worker.awaitWork(Host.UNLIMITED);
    }
  }

  Capacity capacity() {
    return capacity;
  }

  Spaces spaces() {
    return spaces;
  }

  Counters counters() {
    return counters;
  }

  void forget(Endpoint endpoint) {
    sessions.remove(endpoint);
    publish();
  }

  void publish() {
    published =
        new Snapshot(
            capacity.total(),
            capacity.used(),
            spaces.size(),
            counters.blocks,
            sessions.size(),
            counters.keys,
            counters.commits,
            counters.logBytes,
            counters.abandonedCommits,
            counters.fencings,
            counters.refusals);
  }

  private void accept(Incoming incoming) {
    // No client of ours has a token, and another program would wait here for ever for an answer.
    if (incoming.token().length > 0) {
      incoming.reject("this port serves remote memory");
      return;
    }
    Endpoint endpoint = incoming.accept();
    Session session = new Session(this, endpoint, ++accepted, new Keys(worker, endpoint, counters));
    sessions.put(endpoint, session);
    endpoint.onFailure((_, _, _) -> session.end());
    publish();
  }

  private void serve(Call call) {
    Session session = sessions.get(call.endpoint());
    if (session == null) {
      call.fail("the connection is closed");
    } else {
      session.serve(call);
    }
  }
}
