package dev.twinwire.spark;

import java.util.List;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.rdd.RDD;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** An RDD whose partitions are dealt out to given executors in turn. */
@SuppressWarnings("serial")
final class Pinned<T> extends RDD<T> {
  private final RDD<T> parent;
  private final List<String> executors;

  private Pinned(JavaRDD<T> parent, List<String> executors) {
    super(parent.rdd(), parent.classTag());
    this.parent = parent.rdd();
    this.executors = List.copyOf(executors);
  }

  static <T> JavaRDD<T> to(List<String> executors, JavaRDD<T> rdd) {
    return new Pinned<>(rdd, executors).toJavaRDD();
  }

  @Override
  public Partition[] getPartitions() {
    return parent.partitions();
  }

  @Override
  public Iterator<T> compute(Partition partition, TaskContext context) {
    return parent.iterator(partition, context);
  }

  @Override
  public Seq<String> getPreferredLocations(Partition partition) {
    String executor = executors.get(partition.index() % executors.size());
    return CollectionConverters.asScala(List.of("executor_127.0.0.1_" + executor)).toList();
  }
}
