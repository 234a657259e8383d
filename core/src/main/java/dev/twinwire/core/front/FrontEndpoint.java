package dev.twinwire.core.front;

import dev.twinwire.Endpoint;
import dev.twinwire.EndpointStatistics;
import dev.twinwire.RemoteRegion;
import dev.twinwire.Result;
import dev.twinwire.Right;
import dev.twinwire.SharedEndpoint;
import dev.twinwire.SharedExposure;
import dev.twinwire.SharedFailureHandler;
import dev.twinwire.SharedStream;
import dev.twinwire.core.onesided.Descriptor;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A view of a shared endpoint. */
final class FrontEndpoint extends FrontInbox implements SharedEndpoint {
  private final Link link;
  private final Endpoint bare;

  FrontEndpoint(Links links, Link link, long timeoutNanos) {
    super(links, link, timeoutNanos);
    this.link = link;
    this.bare = link.bare;
  }

  @Override
  public SharedEndpoint withTimeout(Duration timeout) {
    return new FrontEndpoint(links, link, Operation.toNanos(timeout));
  }

  @Override
  public Endpoint.State state() {
    return loop.query(
        "read a state",
        bare::state,
        () -> loop.stopped.isDone() ? Endpoint.State.CLOSED : Endpoint.State.CLOSING);
  }

  @Override
  public InetSocketAddress remoteAddress() {
    return bare.remoteAddress();
  }

  @Override
  public InetSocketAddress localAddress() {
    return bare.localAddress();
  }

  @Override
  public String path() {
    return bare.path();
  }

  @Override
  public EndpointStatistics statistics() {
    return bare.statistics();
  }

  @Override
  public void onFailure(SharedFailureHandler handler) {
    Objects.requireNonNull(handler, "handler");
    loop.execute(() -> link.setHandler(handler));
  }

  @Override
  public SharedStream stream() {
    if (bare instanceof Reconnector) {
      throw new UnsupportedOperationException(
          "a reconnecting endpoint has no stream, which would lose bytes unnoticed; use connect");
    }
    link.streaming = true;
    return new FrontStream(loop, link, timeoutNanos);
  }

  @Override
  public void send(long tag, List<MemorySegment> parts) throws InterruptedException {
    sending(tag, parts).block();
  }

  @Override
  public CompletableFuture<Void> sendAsync(long tag, List<MemorySegment> parts) {
    return sending(tag, parts).async();
  }

  private Operation<Void> sending(long tag, List<MemorySegment> parts) {
    Operation.Starter<Void> starter =
        op ->
            op.memory.size() == 1
                ? bare.send(tag, op.segment(), op)
                : bare.send(tag, op.memory, op);
    return outbound(Operation.ofVoid(loop, () -> describe("send of tag " + tag), starter))
        .reading(parts);
  }

  @Override
  public MemorySegment call(int handlerId, MemorySegment body) throws InterruptedException {
    return calling(handlerId, body).block();
  }

  @Override
  public CompletableFuture<MemorySegment> callAsync(int handlerId, MemorySegment body) {
    return calling(handlerId, body).async();
  }

  private Operation<MemorySegment> calling(int handlerId, MemorySegment body) {
    return outbound(
            new Operation<MemorySegment>(
                loop,
                () -> describe("call of handler " + handlerId),
                op -> bare.call(handlerId, op.segment(), op),
                Result::body))
        .reading(List.of(body));
  }

  @Override
  public CompletableFuture<MemorySegment> callAsync(
      int handlerId, MemorySegment body, MemorySegment reply) {
    return calling(
            handlerId, List.of(body), List.of(reply), done -> reply.asSlice(0, done.length()))
        .async();
  }

  @Override
  public long call(int handlerId, List<MemorySegment> body, List<MemorySegment> reply)
      throws InterruptedException {
    return calling(handlerId, body, reply, Result::length).block();
  }

  @Override
  public CompletableFuture<Long> callAsync(
      int handlerId, List<MemorySegment> body, List<MemorySegment> reply) {
    return calling(handlerId, body, reply, Result::length).async();
  }

  private <T> Operation<T> calling(
      int handlerId,
      List<MemorySegment> body,
      List<MemorySegment> reply,
      Function<Result, T> reader) {
    reply.forEach(Segments::requireWritable);
    List<MemorySegment> both = new ArrayList<>(body);
    int split = both.size();
    both.addAll(reply);
    Operation.Starter<T> starter =
        op ->
            split == 1 && op.memory.size() == 2
                ? bare.call(handlerId, op.memory.getFirst(), op.memory.getLast(), op)
                : bare.call(
                    handlerId,
                    op.memory.subList(0, split),
                    op.memory.subList(split, op.memory.size()),
                    op);
    return outbound(
            new Operation<T>(loop, () -> describe("call of handler " + handlerId), starter, reader))
        .reading(both);
  }

  @Override
  public void write(MemorySegment memory, RemoteRegion region, long regionOffset)
      throws InterruptedException {
    writing(memory, region, regionOffset).block();
  }

  @Override
  public CompletableFuture<Void> writeAsync(
      MemorySegment memory, RemoteRegion region, long regionOffset) {
    return writing(memory, region, regionOffset).async();
  }

  private Operation<Void> writing(MemorySegment memory, RemoteRegion region, long offset) {
    long length = memory.byteSize();
    // The worker checks this too, but too late to throw at an asynchronous call.
    Descriptor.check(region, offset, length, Right.WRITE);
    return outbound("write", op -> bare.write(op.segment(), 0, length, region, offset, op))
        .reading(List.of(memory));
  }

  @Override
  public void read(MemorySegment memory, RemoteRegion region, long regionOffset)
      throws InterruptedException {
    reading(memory, region, regionOffset).block();
  }

  @Override
  public CompletableFuture<Void> readAsync(
      MemorySegment memory, RemoteRegion region, long regionOffset) {
    return reading(memory, region, regionOffset).async();
  }

  private Operation<Void> reading(MemorySegment memory, RemoteRegion region, long offset) {
    long length = memory.byteSize();
    Descriptor.check(region, offset, length, Right.READ);
    return outbound("read", op -> bare.read(op.segment(), 0, length, region, offset, op))
        .filling(List.of(memory));
  }

  @Override
  public long compareAndSwap(RemoteRegion region, long regionOffset, long expected, long update)
      throws InterruptedException {
    return swapping(region, regionOffset, expected, update).block();
  }

  @Override
  public CompletableFuture<Long> compareAndSwapAsync(
      RemoteRegion region, long regionOffset, long expected, long update) {
    return swapping(region, regionOffset, expected, update).async();
  }

  private Operation<Long> swapping(RemoteRegion region, long offset, long expected, long update) {
    return atomic(region, offset, op -> bare.compareAndSwap(region, offset, expected, update, op));
  }

  @Override
  public long fetchAndAdd(RemoteRegion region, long regionOffset, long addend)
      throws InterruptedException {
    return adding(region, regionOffset, addend).block();
  }

  @Override
  public CompletableFuture<Long> fetchAndAddAsync(
      RemoteRegion region, long regionOffset, long addend) {
    return adding(region, regionOffset, addend).async();
  }

  private Operation<Long> adding(RemoteRegion region, long offset, long addend) {
    return atomic(region, offset, op -> bare.fetchAndAdd(region, offset, addend, op));
  }

  private Operation<Long> atomic(RemoteRegion region, long offset, Operation.Starter<Long> start) {
    Descriptor.check(region, offset, Long.BYTES, Right.ATOMIC);
    return outbound(new Operation<Long>(loop, () -> describe("atomic"), start, Result::value));
  }

  @Override
  public void flush() throws InterruptedException {
    outbound("flush", bare::flush).block();
  }

  @Override
  public CompletableFuture<Void> flushAsync() {
    return outbound("flush", bare::flush).async();
  }

  @Override
  public SharedExposure expose(MemorySegment memory, Set<Right> rights) {
    return FrontExposure.open(loop, memory, view -> bare.expose(view, rights));
  }

  @Override
  public void close() {
    RequestFuture<Void> closing = closeAsync();
    if (Callbacks.mayWait() && !closing.awaitUnlessInterrupted()) {
      abort();
    }
  }

  @Override
  public RequestFuture<Void> closeAsync() {
    link.closedHere = true;
    // It queues behind sends that wait to start, and that time counts too.
    return outbound("close", link::close)
        .within(Math.min(timeoutNanos, loop.settings.closeTimeout().toNanos()))
        .onWithdrawal(end -> link.abort(_ -> end.run()))
        .submit();
  }

  @Override
  public void abort() {
    abortAsync().awaitUnlessInCallback();
  }

  @Override
  public RequestFuture<Void> abortAsync() {
    link.closedHere = true;
    return Operation.submitClosing(loop, () -> describe("abort"), link::abort);
  }

  private Operation<Void> outbound(String verb, Operation.Starter<Void> starter) {
    return outbound(Operation.ofVoid(loop, () -> describe(verb), starter));
  }

  private <T> Operation<T> outbound(Operation<T> operation) {
    return operation.in(link.sends).of(link).within(timeoutNanos);
  }

  private String describe(String action) {
    return action + " on the connection to " + remoteAddress();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof FrontEndpoint view && bare.equals(view.bare);
  }

  /** No identity hash, so that a user's map has the same order in each simulated run. */
  @Override
  public int hashCode() {
    return link.hash;
  }

  @Override
  public String toString() {
    return "SharedEndpoint[" + remoteAddress() + "]";
  }
}
