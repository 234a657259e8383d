package dev.twinwire.core.front;

import dev.twinwire.BlockingCallHandler;
import dev.twinwire.Call;
import dev.twinwire.core.engine.FrontSupport;
import dev.twinwire.core.util.Chain;
import dev.twinwire.spi.Host;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The handlers that run on threads of their own. Progress thread only. */
final class BlockingCalls {
  private final ProgressLoop loop;
  private final Chain<Task> running = new Chain<>();
  private boolean closing;
  private long closeDeadline;

  BlockingCalls(ProgressLoop loop) {
    this.loop = loop;
  }

  void start(Call bare, BlockingCallHandler handler) {
    Task task = new Task(bare, handler);
    task.thread = loop.host.startTask("twinwire-call", task);
    FrontSupport.hold(bare);
    running.add(task.link);
    if (closing) {
      task.interrupt();
    }
  }

  /** Interrupts the handlers, but for one that is itself waiting for the close. */
  void close(Thread closer) {
    for (Task task : running.toList()) {
      if (closer.equals(task.thread)) {
        task.link.unlink();
      } else if (!closing) {
        task.interrupt();
      }
    }
    if (!closing) {
      closing = true;
      closeDeadline = loop.deputy.closeDeadline();
    }
  }

  /** Returns whether the close should still wait, since it takes the handlers' bodies away. */
  boolean holdUpClose() {
    return !running.isEmpty() && nanosToDeadline() > 0;
  }

  /**
   * While connections are still closing, the deadline ends nothing and must not cut sleeps short.
   */
  long nanosToDeadline() {
    boolean awaited = closing && !running.isEmpty() && loop.links.isEmpty();
    return awaited ? closeDeadline - loop.host.nanoTime() : Host.UNLIMITED;
  }

  private final class Task implements Runnable {
    final Chain.Link<Task> link = new Chain.Link<>(this);
    @Nullable Thread thread;

    private final Call bare;
    private final FrontCall call;
    private final BlockingCallHandler handler;

    Task(Call bare, BlockingCallHandler handler) {
      this.bare = bare;
      this.handler = handler;
      call = new FrontCall(loop.links, bare);
    }

    @Override
    public void run() {
      try {
        handler.onCall(call);
        call.failUnlessAnswered("the handler returned without an answer");
      } catch (InterruptedException askedToStop) {
        call.failUnlessAnswered("the handler was interrupted");
      } catch (Exception thrown) {
        call.onThrown(thrown);
      } catch (Error thrown) {
        call.failUnlessAnswered(thrown.toString());
        throw thrown;
      } finally {
        loop.execute(this::finish);
      }
    }

    void interrupt() {
      Objects.requireNonNull(thread).interrupt();
      loop.host.unpark(thread);
    }

    private void finish() {
      link.unlink();
      FrontSupport.release(bare);
    }
  }
}
