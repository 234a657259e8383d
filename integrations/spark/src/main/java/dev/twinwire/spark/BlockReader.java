package dev.twinwire.spark;

import java.io.InputStream;
import org.apache.spark.Aggregator;
import org.apache.spark.InterruptibleIterator;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.internal.config.package$;
import org.apache.spark.io.CompressionCodec$;
import org.apache.spark.network.shuffle.BlockStoreClient;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.ShuffleReader;
import org.apache.spark.shuffle.checksum.RowBasedChecksum;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BlockManagerId;
import org.apache.spark.storage.ShuffleBlockFetcherIterator;
import org.apache.spark.util.CompletionIterator;
import org.apache.spark.util.SystemClock;
import org.apache.spark.util.collection.ExternalSorter;
import scala.Option;
import scala.Product2;
import scala.Tuple2;
import scala.Tuple3;
import scala.collection.Iterator;
import scala.collection.Seq;
import scala.runtime.BoxedUnit;

/**
 * Turns a task's blocks into records. Spark's own reader cannot be given a client, so this joins
 * the same parts around ours. Spark's fetch iterator keeps the limits and the metrics, reads local
 * blocks, and detects corruption.
 *
 * @param blocks for each executor, the id, size and map index of each block
 * @param batchWanted whether the task's plan lets adjacent blocks be fetched as one
 */
record BlockReader<K, C>(
    SparkEnv env,
    ShuffleDependency<K, Object, C> dependency,
    Iterator<Tuple2<BlockManagerId, Seq<Tuple3<BlockId, Object, Object>>>> blocks,
    boolean batchWanted,
    BlockStoreClient client,
    TaskContext context,
    ShuffleReadMetricsReporter metrics)
    implements ShuffleReader<K, C> {
  private static final package$ KEYS = package$.MODULE$;

  @Override
  public Iterator<Product2<K, C>> read() {
    Iterator<Product2<K, Object>> records = new InterruptibleIterator<>(context, records());
    if (dependency.keyOrdering().isDefined()) {
      return new InterruptibleIterator<>(context, sort(records));
    }
    if (dependency.aggregator().isDefined()) {
      return new InterruptibleIterator<>(context, combine(records));
    }
    return cast(records);
  }

  private Iterator<Tuple2<BlockId, InputStream>> streams() {
    SparkConf conf = env.conf();
    return new ShuffleBlockFetcherIterator(
            context,
            client,
            env.blockManager(),
            env.mapOutputTracker(),
            blocks,
            env.serializerManager()::wrapStream,
            (long) conf.get(KEYS.REDUCER_MAX_SIZE_IN_FLIGHT()) << 20,
            (int) conf.get(KEYS.REDUCER_MAX_REQS_IN_FLIGHT()),
            (int) conf.get(KEYS.REDUCER_MAX_BLOCKS_IN_FLIGHT_PER_ADDRESS()),
            (long) conf.get(KEYS.MAX_REMOTE_BLOCK_SIZE_FETCH_TO_MEM()),
            (int) conf.get(KEYS.SHUFFLE_MAX_ATTEMPTS_ON_NETTY_OOM()),
            (boolean) conf.get(KEYS.SHUFFLE_DETECT_CORRUPT()),
            (boolean) conf.get(KEYS.SHUFFLE_DETECT_CORRUPT_MEMORY()),
            (boolean) conf.get(KEYS.SHUFFLE_CHECKSUM_ENABLED()),
            conf.get(KEYS.SHUFFLE_CHECKSUM_ALGORITHM()),
            metrics,
            batchWanted && blocksCanBeJoined(conf),
            new SystemClock())
        .toCompletionIterator();
  }

  /** A batch is read as one stream, which every layer of the encoding must allow. */
  private boolean blocksCanBeJoined(SparkConf conf) {
    CompressionCodec$ codecs = CompressionCodec$.MODULE$;
    return dependency.serializer().supportsRelocationOfSerializedObjects()
        && !(boolean) conf.get(KEYS.IO_ENCRYPTION_ENABLED())
        && !(boolean) conf.get(KEYS.SHUFFLE_USE_OLD_FETCH_PROTOCOL())
        && (!(boolean) conf.get(KEYS.SHUFFLE_COMPRESS())
            || codecs.supportsConcatenationOfSerializedStreams(codecs.createCodec(conf)));
  }

  private Iterator<Product2<K, Object>> records() {
    SerializerInstance serializer = dependency.serializer().newInstance();
    Iterator<Tuple2<Object, Object>> pairs =
        streams().flatMap(block -> serializer.deserializeStream(block._2()).asKeyValueIterator());
    Iterator<Tuple2<Object, Object>> counted =
        pairs.map(pair -> {
          metrics.incRecordsRead(1);
          return pair;
        });
    return cast(
        CompletionIterator.apply(
            counted,
            () -> {
              context.taskMetrics().mergeShuffleReadMetrics();
              return BoxedUnit.UNIT;
            }));
  }

  private Iterator<Product2<K, C>> combine(Iterator<Product2<K, Object>> records) {
    Aggregator<K, Object, C> aggregator = dependency.aggregator().get();
    return cast(
        dependency.mapSideCombine()
            ? aggregator.combineCombinersByKey(cast(records), context)
            : aggregator.combineValuesByKey(records, context));
  }

  /** The sorter also combines, so that records spill only once. */
  private Iterator<Product2<K, C>> sort(Iterator<Product2<K, Object>> records) {
    Option<Aggregator<K, Object, C>> aggregator = dependency.aggregator();
    if (dependency.mapSideCombine()) {
      var merge = aggregator.get().mergeCombiners();
      aggregator = Option.apply(cast(new Aggregator<K, C, C>(first -> first, merge, merge)));
    }
    return new ExternalSorter<>(
            context,
            aggregator,
            Option.empty(),
            dependency.keyOrdering(),
            dependency.serializer(),
            new RowBasedChecksum[0])
        .insertAllAndUpdateMetrics(records);
  }

  /** Java sees neither Scala's variance nor that a record's value may be combined already. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
  private static <T> T cast(Object value) {
    return (T) value;
  }
}
