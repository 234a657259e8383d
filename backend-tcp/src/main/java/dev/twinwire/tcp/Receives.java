package dev.twinwire.tcp;

import dev.twinwire.spi.WorkRequest;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Posted receives, of one queue pair or shared. */
final class Receives {
  private final KeyTable keys;
  private final WorkPool pool;
  private final int depth;
  private final int maxScatter;
  private final WorkList posted = new WorkList();

  Receives(TcpDomain domain, int depth, int maxScatter) {
    this.keys = domain.keys();
    this.pool = domain.device().workPool();
    this.depth = depth;
    this.maxScatter = maxScatter;
  }

  int post(WorkRequest[] batch, int count) {
    Objects.checkFromIndexSize(0, count, batch.length);
    int taken = 0;
    while (taken < count
        && RequestRules.admits(RequestRules.faultOfReceive(batch[taken], maxScatter), taken)
        && posted.size() < depth) {
      Work work = pool.take();
      work.copyReceive(batch[taken++], keys);
      posted.add(work);
    }
    return taken;
  }

  @Nullable Work peek() {
    return posted.peek();
  }

  @Nullable Work take() {
    return posted.poll();
  }

  int size() {
    return posted.size();
  }

  void clear() {
    posted.drainTo(pool);
  }
}
