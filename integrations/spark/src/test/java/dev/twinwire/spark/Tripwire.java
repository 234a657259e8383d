package dev.twinwire.spark;

import static org.awaitility.Awaitility.await;

import java.io.InputStream;
import java.time.Duration;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.io.LZ4CompressionCodec;
import org.apache.spark.storage.ShuffleBlockFetcherIterator;

/**
 * Spark's usual codec, which also kills an executor in mid-shuffle: when a task on another has
 * opened its first block, and has the rest still to fetch.
 */
public final class Tripwire extends LZ4CompressionCodec {
  /** The job's property that holds the id of the process to kill. */
  static final String VICTIM = "twinwire.test.victim";

  public Tripwire(SparkConf conf) {
    super(conf);
  }

  @Override
  public InputStream compressedInputStream(InputStream in) {
    TaskContext task = TaskContext.get();
    String victim = task == null ? null : task.getLocalProperty(VICTIM);
    if (victim != null && isOpeningShuffleBlock()) {
      ProcessHandle.of(Long.parseLong(victim)).ifPresent(Tripwire::kill);
    }
    return super.compressedInputStream(in);
  }

  private static void kill(ProcessHandle victim) {
    // The victim's own tasks wait for their end here.
    if (!victim.equals(ProcessHandle.current())) {
      victim.destroyForcibly();
    }
    await().atMost(Duration.ofMinutes(5)).until(() -> !victim.isAlive());
  }

  private static boolean isOpeningShuffleBlock() {
    String iterator = ShuffleBlockFetcherIterator.class.getName();
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(frame -> frame.getClassName().equals(iterator)));
  }
}
