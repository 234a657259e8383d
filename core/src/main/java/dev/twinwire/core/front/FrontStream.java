package dev.twinwire.core.front;

import dev.twinwire.ByteStream;
import dev.twinwire.Result;
import dev.twinwire.SharedStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.nio.channels.ByteChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A view of a shared endpoint's stream. */
final class FrontStream implements SharedStream {
  final Link link;

  private final ProgressLoop loop;
  private final long timeoutNanos;

  FrontStream(ProgressLoop loop, Link link, long timeoutNanos) {
    this.loop = loop;
    this.link = link;
    this.timeoutNanos = timeoutNanos;
  }

  @Override
  public SharedStream withTimeout(Duration timeout) {
    return new FrontStream(loop, link, Operation.toNanos(timeout));
  }

  @Override
  public void write(MemorySegment memory) throws InterruptedException {
    writing(memory).block();
  }

  @Override
  public CompletableFuture<Void> writeAsync(MemorySegment memory) {
    return writing(memory).async();
  }

  private Operation<Void> writing(MemorySegment memory) {
    return outbound("write", op -> bare().write(op.segment(), op)).reading(List.of(memory));
  }

  @Override
  public long read(MemorySegment memory) throws InterruptedException {
    return reading(memory).block();
  }

  @Override
  public CompletableFuture<Long> readAsync(MemorySegment memory) {
    return reading(memory).async();
  }

  private Operation<Long> reading(MemorySegment memory) {
    return new Operation<Long>(
            loop, () -> describe("read"), op -> bare().read(op.segment(), op), Result::length)
        .in(link.receives)
        .of(link)
        .within(timeoutNanos)
        .filling(List.of(memory));
  }

  @Override
  public void shutdownOutput() throws InterruptedException {
    shuttingDown().block();
  }

  @Override
  public CompletableFuture<Void> shutdownOutputAsync() {
    return shuttingDown().async();
  }

  private Operation<Void> shuttingDown() {
    return outbound("shutdown", op -> bare().shutdownOutput(op));
  }

  @Override
  public ByteChannel asChannel() {
    return new StreamChannel(this);
  }

  @Override
  public InputStream asInputStream() {
    return new StreamChannel(this).new Input();
  }

  @Override
  public OutputStream asOutputStream() {
    return new StreamChannel(this).new Output();
  }

  long available() {
    return loop.query("count a stream's bytes", () -> bare().available(), () -> 0L);
  }

  /** Closes the endpoint, and throws if its peer may lack some of what was written. */
  void close() throws InterruptedException {
    RequestFuture<Void> closing = link.endpoint.closeAsync();
    if (Callbacks.mayWait()) {
      if (!closing.awaitUnlessInterrupted()) {
        link.endpoint.abort();
        throw new InterruptedException();
      }
      closing.joinUnwrapped();
    }
  }

  private ByteStream bare() {
    return link.bare.stream();
  }

  private Operation<Void> outbound(String verb, Operation.Starter<Void> starter) {
    return Operation.ofVoid(loop, () -> describe(verb), starter)
        .in(link.sends)
        .of(link)
        .within(timeoutNanos);
  }

  private String describe(String action) {
    return action + " on the stream to " + link.bare.remoteAddress();
  }

  @Override
  public String toString() {
    return "SharedStream[" + link.bare.remoteAddress() + "]";
  }
}
