package dev.twinwire.memory.server;

import dev.twinwire.Call;
import dev.twinwire.Endpoint;
import dev.twinwire.memory.MemoryException;
import dev.twinwire.memory.wire.Entry;
import dev.twinwire.memory.wire.Protocol;
import dev.twinwire.memory.wire.Reply;
import dev.twinwire.memory.wire.Request;
import dev.twinwire.spi.Mapping;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One connection: which space it has, and its requests. */
final class Session {
  private enum State {
    /** It has no space, and may list or open one. */
    CONNECTED,
    /** It waits for the space's holder to be fenced. */
    WAITING,
    /** It holds the space. */
    OPEN,
    /** It has destroyed its space, or lost it while it waited. */
    SPENT,
    /** Its endpoint is being drained and its keys revoked. */
    ENDING
  }

  /** What a session has from its request to open a space until its end. */
  private record Tenancy(
      Lease lease, Draft draft, long windowExtent, Mapping window, Call opening) {}

  private final Service service;
  private final Endpoint endpoint;
  private final long number;
  private final Keys keys;
  private State state = State.CONNECTED;
  private @Nullable Tenancy tenancy;

  Session(Service service, Endpoint endpoint, long number, Keys keys) {
    this.service = service;
    this.endpoint = endpoint;
    this.number = number;
    this.keys = keys;
  }

  /** Returns its place in the order in which connections were accepted. */
  long number() {
    return number;
  }

  boolean isEnding() {
    return state == State.ENDING;
  }

  void serve(Call call) {
    if (state == State.ENDING) {
      call.fail("the connection is being closed");
      return;
    }
    try {
      Request request = Request.decode(call.body());
      if (request instanceof Request.Open open) {
        open(open, call);
      } else {
        answer(call, handle(request));
      }
    } catch (MemoryException e) {
      if (state == State.OPEN) {
        held().draft.abort();
      }
      answer(call, refusal(e));
    }
  }

  /** Told by the lease that the space is this session's. */
  void granted() {
    if (state == State.WAITING) {
      state = State.OPEN;
      Tenancy held = held();
      Store store = held.lease.store();
      answer(
          held.opening,
          new Reply.Opened(
              service.spaces().server(),
              held.lease.serial(),
              store.version(),
              store.root(),
              held.windowExtent));
    }
  }

  /** Told by the lease that a newer session has overtaken this one. */
  void refuseOpen(MemoryException cause) {
    if (state == State.WAITING) {
      state = State.SPENT;
      answer(Objects.requireNonNull(tenancy).opening, refusal(cause));
    }
  }

  /**
   * Drains the endpoint, revokes the keys, undoes the draft and lets the space go, in that order.
   */
  void end() {
    if (state == State.WAITING) {
      Objects.requireNonNull(tenancy).opening.fail("the connection is being closed");
    }
    if (state != State.ENDING) {
      state = State.ENDING;
      endpoint.abort(_ -> keys.revokeAll(this::ended));
    }
  }

  private void ended() {
    if (tenancy != null) {
      if (!tenancy.draft.isEmpty()) {
        service.counters().abandonedCommits++;
      }
      tenancy.draft.abort();
      tenancy.window.close();
      // Extents retire only by their holder's doing, so all of these had this session's keys or
      // none.
      tenancy
          .lease
          .store()
          .heap()
          .takeRetired()
          .forEach(each -> service.capacity().unmap(each.pages()));
      tenancy.lease.release(this);
    }
    service.forget(endpoint);
  }

  private void open(Request.Open request, Call call) {
    Protocol.require(state == State.CONNECTED, "a connection opens one space, once");
    // Not charged, so that a full server can still be read, changed in place and emptied.
    Mapping window = service.capacity().mapUncharged(Protocol.WINDOW_BYTES);
    Lease lease;
    try {
      lease = service.spaces().resolve(request);
      lease.admit(this, request);
    } catch (MemoryException e) {
      window.close();
      throw e;
    }
    Store store = lease.store();
    tenancy = new Tenancy(lease, new Draft(store), store.heap().newExtentNumber(), window, call);
    state = State.WAITING;
    lease.acquire(this, request.incarnation());
  }

  private Reply handle(Request request) {
    return switch (request) {
      case Request.Open _ -> throw new AssertionError("answered later");
      case Request.ListPage r ->
          service.spaces().find(r.space()).store().page(r.after(), r.limit());
      case Request.LookUp r -> lookUp(r.tag());
      case Request.Key r -> grant(r.extent());
      case Request.Free r -> done(held -> r.tags().forEach(held.draft::free));
      case Request.Allocate r ->
          new Reply.Placed(r.blocks().stream().map(held().draft::allocate).toList());
      case Request.Stage r -> new Reply.Placed(List.of(held().draft.stage(r.bytes())));
      case Request.Commit r -> done(held -> commit(held, r));
      case Request.Abort _ -> done(held -> held.draft.abort());
      case Request.Destroy _ -> done(this::destroy);
      case Request.Describe _ -> new Reply.Described(service.capacity().total());
    };
  }

  private Reply done(Consumer<Tenancy> action) {
    action.accept(held());
    return new Reply.Done();
  }

  private Reply lookUp(String tag) {
    Entry entry = held().lease.store().find(tag);
    return new Reply.Page(entry == null ? List.of() : List.of(entry), true);
  }

  private Reply grant(long extent) {
    Tenancy held = held();
    MemorySegment memory =
        extent == held.windowExtent
            ? held.window.segment()
            : held.lease.store().heap().memory(extent);
    return new Reply.Granted(MemorySegment.ofArray(keys.grant(extent, memory)));
  }

  private void commit(Tenancy held, Request.Commit request) {
    Counters counters = service.counters();
    int before = held.lease.store().blocks();
    held.draft.commit(request, held.window.segment());
    counters.logBytes += request.logBytes();
    counters.blocks += held.lease.store().blocks() - before;
    counters.commits++;
  }

  private void destroy(Tenancy held) {
    held.draft.abort();
    service.spaces().destroy(held.lease);
    state = State.SPENT;
  }

  private Reply refusal(MemoryException cause) {
    service.counters().refusals++;
    return new Reply.Failed(cause.reason(), String.valueOf(cause.getMessage()));
  }

  /**
   * Replies once the extents that the request emptied are revoked, unmapped and free for others.
   */
  private void answer(Call call, Reply reply) {
    List<Heap.Retired> retired =
        tenancy == null ? List.of() : tenancy.lease.store().heap().takeRetired();
    keys.revoke(
        retired.stream().map(Heap.Retired::extent).toList(),
        () -> {
          retired.forEach(each -> service.capacity().unmap(each.pages()));
          service.publish();
          call.reply(reply.encode());
        });
  }

  private Tenancy held() {
    Protocol.require(state == State.OPEN, "this connection has no space open");
    return Objects.requireNonNull(tenancy);
  }
}
