package dev.twinwire.scenarios.harness;

import dev.twinwire.Endpoint;
import dev.twinwire.Inbox;
import dev.twinwire.Message;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Status;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** One end of a connection, with its operations as {@link Op}s on whole segments. */
public record Side(Node node, Endpoint endpoint) {
  /** Sends a message. */
  public Op send(long tag, MemorySegment memory) {
    return node.start(
        "send of " + memory.byteSize() + " bytes with tag " + tag,
        done -> endpoint.send(tag, memory, done));
  }

  /** Receives a message from this peer alone. */
  public Op receive(long tag, MemorySegment memory) {
    return node.start("receive of tag " + tag, done -> endpoint.receive(tag, memory, done));
  }

  /** Discards a message from this peer. */
  public Op discard(long tag) {
    return node.start("discard of tag " + tag, done -> endpoint.discard(tag, Inbox.EXACT, done));
  }

  /** Claims a message from this peer. */
  public Op claim(long tag) {
    return node.start("claim of tag " + tag, done -> endpoint.claim(tag, Inbox.EXACT, done));
  }

  /** Drives the cluster until a message with this tag has begun to arrive, and leaves it there. */
  public Message awaitMessage(long tag) {
    node.cluster()
        .until("tag " + tag + " at " + node.name(), () -> endpoint.peek(tag, Inbox.EXACT) != null);
    return Check.present(endpoint.peek(tag, Inbox.EXACT), "the message that was just seen");
  }

  /** Calls a handler of the peer. */
  public Op call(int handlerId, MemorySegment body) {
    return node.start("call of handler " + handlerId, done -> endpoint.call(handlerId, body, done));
  }

  /** Calls a handler of the peer, with memory for the reply. */
  public Op call(int handlerId, MemorySegment body, MemorySegment reply) {
    return node.start(
        "call of handler " + handlerId, done -> endpoint.call(handlerId, body, reply, done));
  }

  /** Writes the peer's memory. */
  public Op write(MemorySegment memory, RemoteRegion region, long offset) {
    return node.start(
        "write of " + memory.byteSize() + " bytes",
        done -> endpoint.write(memory, 0, memory.byteSize(), region, offset, done));
  }

  /** Reads the peer's memory. */
  public Op read(MemorySegment memory, RemoteRegion region, long offset) {
    return node.start(
        "read of " + memory.byteSize() + " bytes",
        done -> endpoint.read(memory, 0, memory.byteSize(), region, offset, done));
  }

  /** Adds to a number of the peer. */
  public Op fetchAndAdd(RemoteRegion region, long offset, long addend) {
    return node.start("fetch-and-add", done -> endpoint.fetchAndAdd(region, offset, addend, done));
  }

  /** Replaces a number of the peer if it is as expected. */
  public Op compareAndSwap(RemoteRegion region, long offset, long expected, long update) {
    return node.start(
        "compare-and-swap",
        done -> endpoint.compareAndSwap(region, offset, expected, update, done));
  }

  /** Flushes the endpoint. */
  public Op flush() {
    return node.start("flush", endpoint::flush);
  }

  /** Closes the endpoint gracefully. */
  public Op close() {
    return node.start("close", endpoint::close);
  }

  /** Closes the endpoint by force. */
  public Op abort() {
    return node.start("abort", endpoint::abort);
  }

  /** Sets the failure handler, and returns the list of the statuses that it is given. */
  public List<Status> watchFailures() {
    List<Status> told = new ArrayList<>();
    endpoint.onFailure((_, status, _) -> told.add(status));
    return told;
  }

  /** Drives the cluster until the connection is gone. */
  public void awaitClosed() {
    node.cluster()
        .until(
            node.name() + "'s endpoint to close", () -> endpoint.state() == Endpoint.State.CLOSED);
  }
}
