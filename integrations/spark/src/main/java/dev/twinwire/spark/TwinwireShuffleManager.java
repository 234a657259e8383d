package dev.twinwire.spark;

import dev.twinwire.Settings;
import dev.twinwire.Twinwire;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.BaseShuffleHandle;
import org.apache.spark.shuffle.ShuffleHandle;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.ShuffleReader;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * Spark's sort-based shuffle, with remote blocks fetched over Twinwire. Name this class in {@code
 * spark.shuffle.manager}, and give {@link Settings} as {@code spark.twinwire.*}. Only Spark calls
 * it.
 *
 * <p>Pass the jar with {@code --jars}, or put it into Spark's {@code jars} folder. Each executor
 * listens on a free port and registers it with the driver, where peers look it up. An executor has
 * two connections for each peer, one for each direction of fetching.
 *
 * <ul>
 *   <li>The {@code spark.reducer.*} limits, fetching to disk, batch fetches, shuffle metrics, the
 *       diagnosis of corruption and decommissioning work as usual. A block may be of any size.
 *   <li>A fetch on a broken connection is retried as {@code spark.shuffle.io.maxRetries} and {@code
 *       spark.shuffle.io.retryWait} say. A lost executor is a fetch failure, so Spark runs its map
 *       tasks again.
 *   <li>With {@code spark.authenticate}, both ends prove that they know the secret, by HMAC-SHA256
 *       over fresh nonces. The secret never travels.
 *   <li>Only shuffle blocks use Twinwire. Broadcasts, cached blocks, block migration and streaming
 *       shuffles stay on Spark's own transport.
 *   <li>{@code spark.twinwire.cacheRawMemory=true} is refused. Each reply maps its file anew, so a
 *       cached registration would send old bytes.
 *   <li>Without RDMA there is nothing to gain. Spark's own transport uses {@code sendfile}, so
 *       {@code tcp} and {@code shm} copy each byte once more than it does.
 * </ul>
 */
public final class TwinwireShuffleManager extends SortShuffleManager {
  private final SparkEnv env = SparkEnv.get();
  private final Options options;
  private final DriverDirectory directory;
  private @Nullable Transport transport;
  private boolean stopped;

  /**
   * Starts the shuffle of a driver or an executor.
   *
   * @throws IllegalArgumentException with the reason, if a setting is wrong or cannot be served
   */
  public TwinwireShuffleManager(SparkConf conf, boolean isDriver) {
    super(conf);
    Refusals.check(conf, org.apache.spark.package$.MODULE$.SPARK_VERSION());
    options = Options.of(conf);
    if (isDriver) {
      directory = DriverDirectory.host(env.rpcEnv());
      if (conf.get("spark.master", "").startsWith("local")) {
        // The executors share this host, so a backend that they lack can be refused here.
        Addresses.byDefault(options.settings());
      }
    } else {
      directory = DriverDirectory.find(conf, env.rpcEnv());
      serve();
    }
  }

  private void serve() {
    String host = env.blockManager().blockManagerId().host();
    Transport opened = open(Addresses.choose(options.settings(), host));
    try {
      ShuffleFiles files = ShuffleFiles.of(shuffleBlockResolver());
      directory.register(env.executorId(), opened.serve(env.executorId(), files));
    } catch (RuntimeException e) {
      opened.close();
      throw e;
    }
  }

  private synchronized Transport open(Settings settings) {
    Credentials credentials =
        new Credentials(env.conf().getAppId(), env.securityManager().getSecretKey());
    transport = new Transport(Twinwire.open(settings), credentials, directory, options.network());
    return transport;
  }

  /** A driver has no blocks to serve and seldom fetches any, so it opens its own on demand. */
  synchronized Transport transport() {
    if (stopped) {
      throw new IllegalStateException("the shuffle manager has stopped");
    }
    return transport != null ? transport : open(options.settings());
  }

  @Override
  @SuppressWarnings("unchecked") // As in Spark, the caller knows the types of its shuffle.
  public <K, C> ShuffleReader<K, C> getReader(
      ShuffleHandle handle,
      int startMapIndex,
      int endMapIndex,
      int startPartition,
      int endPartition,
      TaskContext context,
      ShuffleReadMetricsReporter metrics) {
    var blocks =
        env.mapOutputTracker()
            .getMapSizesByExecutorId(
                handle.shuffleId(), startMapIndex, endMapIndex, startPartition, endPartition);
    var dependency = ((BaseShuffleHandle<K, Object, C>) handle).dependency();
    boolean batchWanted = canUseBatchFetch(startPartition, endPartition, context);
    TaskClient client = new TaskClient(this::transport, env.blockManager().blockStoreClient());
    // Listeners run last to first, so this frees what the iterator's own clean-up leaves.
    context.addTaskCompletionListener((TaskCompletionListener) _ -> client.close());
    return new BlockReader<>(env, dependency, blocks, batchWanted, client, context, metrics);
  }

  @Override
  public void stop() {
    Transport opened;
    synchronized (this) {
      stopped = true;
      opened = transport;
      transport = null;
    }
    if (opened != null) {
      opened.stop();
    }
    super.stop();
  }
}
