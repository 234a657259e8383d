package dev.twinwire.scenarios.store;

import static dev.twinwire.scenarios.threaded.Stage.LONG_AGO;
import static dev.twinwire.scenarios.threaded.Stage.SLACK;

import dev.twinwire.memory.ClientStatistics;
import dev.twinwire.memory.MemoryClient;
import dev.twinwire.memory.MemoryException;
import dev.twinwire.memory.Space;
import dev.twinwire.memory.SpaceId;
import dev.twinwire.memory.Transaction;
import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Inapplicable;
import dev.twinwire.scenarios.script.Field;
import dev.twinwire.scenarios.script.Step;
import dev.twinwire.scenarios.script.Verb;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The steps that open, list and close spaces. */
final class SpaceSteps {
  static final Duration TIMEOUT = Duration.ofSeconds(3);

  private final Model model;
  private final BlockSteps blocks;

  SpaceSteps(Model model, BlockSteps blocks) {
    this.model = model;
    this.blocks = blocks;
  }

  private MemoryClient newClient(Client client, Step step) {
    return MemoryClient.builder(
            client.context, new InetSocketAddress(model.server().host.address(), Server.PORT))
        .timeout(TIMEOUT)
        .lazy(step.has(Field.LAZY))
        .takeOver(!step.has(Field.IF_IDLE))
        .build();
  }

  void create(Client client, Step step) {
    Server server = model.server();
    leaveIfOpen(client);
    String name = Model.spaceName(step);
    MemoryClient source = newClient(client, step);
    Stored old = server.spaces.get(name);
    long free = server.capacity - server.used();
    Stored stored = new Stored(name, server);
    stored.uncertain = true;
    if (old == null) {
      server.spaces.put(name, stored);
    } else if (old.uncertain) {
      old.contested = true;
    }
    Space space;
    try {
      space = source.create(name);
    } catch (MemoryException e) {
      MemoryException.Reason reason = e.reason();
      boolean full = reason == MemoryException.Reason.FULL;
      if (full || reason == MemoryException.Reason.SPACE_EXISTS) {
        model.require(
            full ? free < Server.SPACE_BYTES || model.racing : old != null,
            Check.UNJUSTIFIED,
            client,
            "'create' fails with no cause: {}",
            e.getMessage());
        server.spaces.remove(name, stored);
        server.refusals++;
        throw new Model.Expected(e);
      }
      throw lostRace(client, e);
    }
    model.require(
        old == null || old.uncertain, Check.UNJUSTIFIED, client, "a space is created twice");
    server.lostCount |= old != null && old.doubt != null;
    server.spaces.put(name, stored);
    adopt(client, source, space, stored, step);
  }

  void recover(Client client, Step step) {
    Server server = model.server();
    String name = Model.spaceName(step);
    Stored wanted =
        step.has(Field.BY_ID) ? client.known.getOrDefault(name, model.known.get(name)) : null;
    Inapplicable.unless(
        wanted != null || !step.has(Field.BY_ID), "no client has seen that space's id");
    leaveIfOpen(client);
    MemoryClient source = newClient(client, step);
    Stored stored = server.spaces.get(name);
    Opening holder = stored == null ? null : stored.holder;
    boolean held = holder != null && holder.equals(holder.client.opening) && !holder.client.dead;
    boolean firmly = held && holder != null && !server.disturbed && holder.client.cutAt == LONG_AGO;
    boolean contested = stored != null && stored.contested;
    if (stored != null) {
      stored.contested = true;
    }
    if (holder != null && !step.has(Field.IF_IDLE)) {
      holder.client.onCut(model.stage.now());
    }
    Space space;
    try {
      space =
          wanted == null ? source.recover(name) : source.recover(Objects.requireNonNull(wanted.id));
    } catch (MemoryException e) {
      if (!isRefusal(client, step, e, wanted, stored, held)) {
        throw lostRace(client, e);
      }
      if (stored != null && !model.racing) {
        stored.contested = contested;
      }
      server.refusals++;
      throw new Model.Expected(e);
    }
    Stored found = model.racing ? server.spaces.getOrDefault(name, stored) : stored;
    if (found == null
        || (wanted != null && !wanted.equals(found))
        || (firmly && step.has(Field.IF_IDLE) && !model.racing)) {
      model.require(
          false, Check.UNJUSTIFIED, client, "a space is recovered that is gone, another or in use");
      throw new Inapplicable("it should have failed");
    }
    server.fencings += held ? 1 : 0;
    adopt(client, source, space, found, step);
  }

  /** Returns whether the server has turned a recovery down, and checks that it had reason to. */
  private boolean isRefusal(
      Client client,
      Step step,
      MemoryException e,
      @Nullable Stored wanted,
      @Nullable Stored stored,
      boolean held) {
    Server server = model.server();
    boolean restarted = wanted != null && !wanted.server.equals(server);
    boolean justified;
    switch (e.reason()) {
      case SERVER_RESTARTED -> justified = restarted;
      case NO_SUCH_SPACE ->
          justified =
              !restarted
                  && (stored == null
                      || stored.uncertain
                      || !stored.exists()
                      || (wanted != null && !wanted.equals(stored)));
      case IN_USE -> {
        model.journal.reach(Situation.MEMORY_IN_USE);
        // The server may not yet have missed a holder that has gone.
        justified = step.has(Field.IF_IDLE) && (held || server.disturbed);
      }
      default -> {
        return false;
      }
    }
    model.require(
        justified, Check.UNJUSTIFIED, client, "'recover' fails with no cause: {}", e.getMessage());
    return true;
  }

  /** Of two clients that open a space at once, one may be fenced before it has got anywhere. */
  private RuntimeException lostRace(Client client, MemoryException e) {
    boolean lost =
        e.reason() == MemoryException.Reason.FENCED
            || e.reason() == MemoryException.Reason.DISCONNECTED;
    Server server = model.server();
    boolean answerable =
        server.isUp() && !client.partitioned && server.pausedUntil < client.startedAt - SLACK;
    model.require(
        !model.racing || !answerable || model.stage.now() - client.startedAt < TIMEOUT.toNanos(),
        Check.HANG,
        client,
        "a client that has been overtaken in opening a space is not told");
    return model.racing && lost ? new Model.Expected(e) : e;
  }

  private void adopt(Client client, MemoryClient source, Space space, Stored stored, Step step) {
    Stored.Doubt doubt = stored.doubt;

    model.require(
        stored.resolve(space.version()),
        Check.DELIVERY,
        client,
        "a space is found at version {}, where its last commit made {}",
        space.version(),
        stored.contents.version());
    if (doubt != null) {
      model.journal.reach(
          doubt.contents().equals(stored.contents)
              ? Situation.MEMORY_DOUBT_APPLIED
              : Situation.MEMORY_DOUBT_NOT_APPLIED);
    }
    SpaceId id = space.id();
    Stored earlier = model.known.put(stored.name, stored);
    model.require(
        id.name().equals(stored.name)
            && (earlier == null
                || (stored.uncertain && stored.equals(earlier))
                || id.equals(earlier.id) == stored.equals(earlier)),
        Check.PAYLOAD,
        client,
        "a space's id does not tell it from the others of its name");
    Opening opening = new Opening(client, source, space, stored);
    Opening previous = stored.holder;
    if (previous != null) {
      previous.mayBeFenced = true;
      previous.fenced |= !model.racing;
      if (previous.equals(previous.client.opening)) {
        previous.client.onCut(model.stage.now());
      }
    }
    stored.id = id;
    stored.uncertain = false;
    stored.contested = false;
    stored.holder = opening;
    opening.mayBeFenced = model.racing;
    client.opening = opening;
    client.known.put(stored.name, stored);
    client.cutAt = client.struck || model.racing ? model.stage.now() : LONG_AGO;
    checkLoaded(opening, step);
  }

  /** A recovery loads everything, or if it is lazy nothing. */
  private void checkLoaded(Opening opening, Step step) {
    boolean loads = step.verb() == Verb.RECOVER && !step.has(Field.LAZY);
    ClientStatistics before = opening.source.statistics();
    long bytes = opening.base.sizes().values().stream().mapToLong(size -> size).sum();
    model.require(
        before.pages() == (loads ? opening.base.pages() : 0)
            && before.bytesRead() == (loads ? bytes : 0),
        Check.LIMITS,
        opening.client,
        "opening a space takes {} pages and {} bytes",
        before.pages(),
        before.bytesRead());
    if (before.pages() > 1) {
      model.journal.reach(Situation.MEMORY_SECOND_PAGE);
    }
    if (!step.has(Field.LAZY)) {
      blocks.verify(opening);
      model.require(
          opening.source.statistics().calls() == before.calls(),
          Check.LIMITS,
          opening.client,
          "a space that was loaded asks its server again");
    }
  }

  void list(Client client, Step step) {
    Server server = model.server();
    Stored stored = server.spaces.get(Model.spaceName(step));
    MemoryClient source = newClient(client, step);
    OptionalLong capacity = source.capacityBytes();
    model.require(
        capacity.equals(OptionalLong.of(server.capacity)),
        Check.PAYLOAD,
        client,
        "the capacity is given as {}",
        capacity);
    Map<String, Long> sizes;
    try {
      sizes = source.list(Model.spaceName(step));
    } catch (MemoryException e) {
      if (e.reason() == MemoryException.Reason.NO_SUCH_SPACE
          && (stored == null || stored.uncertain)) {
        server.refusals++;
        throw new Model.Expected(e);
      }
      throw e;
    }
    model.require(
        stored != null
            && (stored.doubt != null
                || stored.uncertain
                || (sizes.equals(stored.contents.sizes())
                    && source.statistics().pages() == stored.contents.pages())),
        Check.PAYLOAD,
        client,
        "a listing of {} blocks is not that of the last commit",
        sizes.size());
  }

  void destroy(Client client) {
    Opening opening = client.opening();
    Stored stored = opening.stored;
    boolean uncertain = stored.uncertain;
    stored.uncertain = true;
    try {
      opening.space.destroy();
      model.require(
          !opening.fenced && !opening.isInDoubt(),
          Check.DELIVERY,
          client,
          "a client destroys a space that it has lost");
      stored.server.spaces.remove(stored.name, stored);
      stored.server.lostCount |= stored.doubt != null;
    } catch (MemoryException e) {
      stored.uncertain =
          uncertain || (e.reason() == MemoryException.Reason.DISCONNECTED && !opening.fenced);
      stored.server.lostCount |= stored.uncertain && stored.doubt != null;
      boolean gone = e.reason() == MemoryException.Reason.NO_SUCH_SPACE;
      model.require(
          !gone || uncertain || !stored.exists(),
          Check.UNJUSTIFIED,
          client,
          "a space is gone that nobody destroyed");
      if (!gone) {
        model.checkCause(client, Step.of(Verb.DESTROY).build(), e);
      }
      model.disturb();
      throw new Model.Expected(e);
    } finally {
      if (!client.dead) {
        checkClosed(opening);
      }
    }
  }

  void leaveIfOpen(Client client) {
    if (client.opening != null) {
      leave(client);
      // So that the server has heard of it.
      client.backend.park(SLACK / 3, () -> "its last connection to end");
    }
  }

  void leave(Client client) {
    Opening opening = client.opening();
    opening.space.close();
    checkClosed(opening);
  }

  private void checkClosed(Opening opening) {
    Client client = opening.client;
    client.opening = null;
    client.cutAt = LONG_AGO;
    model.misuse(client, IllegalStateException.class, "a closed space", opening.space::begin);
    opening.space.close();
    Edit edit = opening.edit;
    if (edit != null) {
      Transaction.State state = edit.transaction.state();
      model.require(
          state == (edit.inDoubt ? Transaction.State.IN_DOUBT : Transaction.State.ROLLED_BACK),
          Check.DELIVERY,
          client,
          "the transaction of a closed space is {}",
          state);
    }
  }
}
