package dev.twinwire.scenarios.store;

import static dev.twinwire.scenarios.threaded.Stage.LONG_AGO;
import static dev.twinwire.scenarios.threaded.Stage.NEVER;

import dev.twinwire.memory.Block;
import dev.twinwire.memory.ClientStatistics;
import dev.twinwire.memory.MemoryException;
import dev.twinwire.memory.Transaction;
import dev.twinwire.scenarios.exec.Check;
import dev.twinwire.scenarios.exec.Inapplicable;
import java.io.UncheckedIOException;
import java.util.List;

/** The steps that end a transaction, or find out how it ended. */
final class CommitSteps {
  private final Model model;
  private final BlockSteps blocks;

  CommitSteps(Model model, BlockSteps blocks) {
    this.model = model;
    this.blocks = blocks;
  }

  void commit(Opening opening) {
    Client client = opening.client;
    Edit edit = blocks.edit(opening);
    Stored stored = opening.stored;
    Server server = stored.server;
    long used = server.used();
    boolean calm = !server.disturbed && client.cutAt == LONG_AGO;
    ClientStatistics before = opening.source.statistics();
    Stored.Doubt doubt = new Stored.Doubt(edit.result(), edit.logBytes());
    boolean possible = opening.equals(stored.holder) || !opening.fenced;
    if (possible && stored.contents.equals(opening.base)) {
      stored.doubt = doubt;
    }
    edit.staged = false;
    long shared =
        server.hasHoleFor(stored, edit.created, used) ? used - server.exactBytes() : NEVER;
    try {
      edit.transaction.commit();
    } catch (MemoryException | UncheckedIOException e) {
      if (client.dead) {
        throw e;
      }
      throw failed(opening, edit, doubt, used, e);
    }
    if (doubt.equals(stored.doubt)) {
      stored.resolve(doubt.contents().version());
    }
    model.require(
        !opening.fenced
            && stored.contents.version() >= doubt.contents().version()
            && edit.failing.isEmpty(),
        Check.DELIVERY,
        client,
        "a commit succeeds although its client was fenced, or its source failed");
    ClientStatistics after = opening.source.statistics();
    long written = after.bytesWritten() - before.bytesWritten();
    model.require(
        written == edit.bytesToWrite()
            && after.calls() > before.calls()
            && (after.transfers() > before.transfers())
                == (written > 0 || after.bytesRead() > before.bytesRead()),
        Check.LIMITS,
        client,
        "a commit counts {} bytes written, where its marked ranges and new blocks take {}",
        written,
        edit.bytesToWrite());
    model.require(
        server.disturbed || server.used() - server.exactBytes() <= shared,
        Check.LIMITS,
        client,
        "a commit takes a new extent although an old one has room");
    boolean inPlace =
        edit.created.isEmpty() && edit.freed.isEmpty() && doubt.logBytes() <= Edit.WINDOW_BYTES;
    // Beside the commit itself, a client may ask whether it is connected, and for its window's key.
    model.require(
        !inPlace || !calm || server.disturbed || after.calls() - before.calls() <= 3,
        Check.LIMITS,
        client,
        "a small commit takes {} calls",
        after.calls() - before.calls());
    if (doubt.logBytes() > Edit.WINDOW_BYTES) {
      model.journal.reach(Situation.MEMORY_LONG_LOG);
    }
    onCommitted(opening, edit);
  }

  private RuntimeException failed(
      Opening opening, Edit edit, Stored.Doubt doubt, long used, RuntimeException thrown) {
    Client client = opening.client;
    Server server = opening.stored.server;
    MemoryException.Reason reason = thrown instanceof MemoryException e ? e.reason() : null;
    edit.inDoubt = reason == MemoryException.Reason.IN_DOUBT;
    Transaction.State state = edit.transaction.state();
    model.require(
        state == (edit.inDoubt ? Transaction.State.IN_DOUBT : Transaction.State.OPEN)
            && (!edit.inDoubt || client.mayBeCutOff() || !server.isUp()),
        Check.DELIVERY,
        client,
        "a commit fails as {} and leaves its transaction {}",
        reason,
        state);
    if (!edit.inDoubt && doubt.equals(opening.stored.doubt)) {
      opening.stored.doubt = null;
    }
    server.abandoned += edit.staged && reason == MemoryException.Reason.DISCONNECTED ? 1 : 0;
    if (!(thrown instanceof MemoryException failure) || reason != MemoryException.Reason.FULL) {
      return thrown;
    }
    model.journal.reach(Situation.MEMORY_FULL);
    long staged = doubt.logBytes() > Edit.WINDOW_BYTES ? doubt.logBytes() : 0;
    long need = server.mostNeeded(edit.created, staged, used);
    model.require(
        need > server.capacity - used || server.mayLackPins() || model.racing,
        Check.UNJUSTIFIED,
        client,
        "a commit that needs at most {} of {} free bytes fails: {}",
        need,
        server.capacity - used,
        failure.getMessage());
    server.refusals++;
    return new Model.Expected(failure);
  }

  private void onCommitted(Opening opening, Edit edit) {
    opening.base = edit.result();
    end(opening, edit, Transaction.State.COMMITTED, edit.freed);
  }

  void rollback(Opening opening) {
    Edit edit = opening.edit;
    if (edit == null) {
      throw new Inapplicable("no transaction is open");
    }
    if (edit.inDoubt) {
      edit.transaction.close();
      edit.closedInDoubt = true;
      throw model.refusal(
          opening.client, MemoryException.Reason.IN_DOUBT, edit.transaction::rollback);
    }
    long before = opening.source.statistics().bytesRead();
    boolean calm = opening.client.cutAt == LONG_AGO && !opening.stored.server.disturbed;
    try {
      // Closing an open transaction is the same.
      if (edit.blocks.size() % 2 == 0) {
        edit.transaction.rollback();
      } else {
        edit.transaction.close();
      }
    } finally {
      if (!opening.client.dead) {
        end(opening, edit, Transaction.State.ROLLED_BACK, edit.allocated);
      }
    }
    long read = opening.source.statistics().bytesRead() - before;
    model.require(
        read == edit.markedBytes() || !calm,
        Check.LIMITS,
        opening.client,
        "a rollback of {} marked bytes reads {}",
        edit.markedBytes(),
        read);
  }

  void reconnect(Opening opening) {
    Client client = opening.client;
    Edit edit = opening.edit;
    Stored stored = opening.stored;
    // The server may see the new connection before the end of the old.
    stored.server.disturbed = true;
    try {
      opening.space.reconnect();
      model.require(
          !opening.fenced && stored.server.equals(model.server),
          Check.DELIVERY,
          client,
          "a client takes a space back that it has lost");
      model.require(
          edit == null || edit.transaction.state() != Transaction.State.IN_DOUBT,
          Check.DELIVERY,
          client,
          "a reconnection leaves a commit in doubt");
      client.cutAt = client.struck ? client.cutAt : LONG_AGO;
    } finally {
      // What fails after the server's answer leaves the outcome known.
      if (edit != null && edit.inDoubt && edit.transaction.state() != Transaction.State.IN_DOUBT) {
        onResolved(opening, edit);
      }
    }
  }

  private void onResolved(Opening opening, Edit edit) {
    boolean applied = edit.transaction.state() == Transaction.State.COMMITTED;
    Stored stored = opening.stored;
    long version = opening.base.version() + (applied ? 1 : 0);
    model.journal.reach(
        applied ? Situation.MEMORY_DOUBT_APPLIED : Situation.MEMORY_DOUBT_NOT_APPLIED);
    model.require(
        stored.resolve(version),
        Check.DELIVERY,
        opening.client,
        "a commit in doubt is resolved wrongly");
    edit.inDoubt = false;
    if (applied) {
      onCommitted(opening, edit);
    } else if (edit.closedInDoubt) {
      end(opening, edit, Transaction.State.ROLLED_BACK, edit.allocated);
    }
  }

  private void end(Opening opening, Edit edit, Transaction.State expected, List<Block> ended) {
    Client client = opening.client;
    opening.edit = null;
    model.require(
        edit.transaction.state() == expected && opening.space.version() == opening.base.version(),
        Check.DELIVERY,
        client,
        "a transaction is {} at version {}, where it should be {} at {}",
        edit.transaction.state(),
        opening.space.version(),
        expected,
        opening.base.version());
    model.misuse(
        client,
        IllegalStateException.class,
        "a transaction that has ended",
        edit.transaction::commit);
    ended.stream()
        .limit(4)
        .forEach(block ->
            model.misuse(
                client, IllegalStateException.class, "a block that has ended", block::segment));
  }
}
