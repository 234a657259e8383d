package dev.twinwire.spark;

import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.rpc.RpcAddress;
import org.apache.spark.rpc.RpcCallContext;
import org.apache.spark.rpc.RpcEndpointRef;
import org.apache.spark.rpc.RpcEnv;
import org.apache.spark.rpc.ThreadSafeRpcEndpoint;
import org.apache.spark.util.RpcUtils;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.PartialFunction;
import scala.Tuple2;
import scala.reflect.ClassTag;
import scala.runtime.BoxedUnit;

/**
 * A directory on the driver, reached over Spark's own RPC, which needs no further port and is as
 * well guarded as the rest of the application.
 *
 * <p>Messages are made of the JDK's and Scala's classes, because Spark's RPC cannot load those of a
 * jar that came with {@code --jars}.
 */
final class DriverDirectory implements Directory {
  private static final String NAME = "TwinwireDirectory";

  private final RpcEndpointRef driver;

  private DriverDirectory(RpcEndpointRef driver) {
    this.driver = driver;
  }

  /** Starts the directory in this process, which is the driver. */
  static DriverDirectory host(RpcEnv rpc) {
    return new DriverDirectory(rpc.setupEndpoint(NAME, new Entries(rpc)));
  }

  /** Finds the driver's directory. */
  static DriverDirectory find(SparkConf conf, RpcEnv rpc) {
    return new DriverDirectory(RpcUtils.makeDriverRef(NAME, conf, rpc));
  }

  /** Lists this executor, until its connection to the driver ends. */
  void register(String executorId, InetSocketAddress address) {
    driver.askSync(new Tuple2<>(executorId, address), ClassTag.Any());
  }

  @Override
  public @Nullable InetSocketAddress addressOf(String executorId) {
    Option<?> found = (Option<?>) driver.askSync(executorId, ClassTag.Any());
    return found.isEmpty() ? null : (InetSocketAddress) found.get();
  }

  /** Spark hands it one message at a time. */
  private static final class Entries implements ThreadSafeRpcEndpoint {
    private final RpcEnv rpc;
    private final Map<String, InetSocketAddress> addresses = new HashMap<>();
    private final Map<RpcAddress, String> executors = new HashMap<>();

    Entries(RpcEnv rpc) {
      this.rpc = rpc;
    }

    @Override
    public RpcEnv rpcEnv() {
      return rpc;
    }

    @Override
    public PartialFunction<Object, BoxedUnit> receiveAndReply(RpcCallContext call) {
      return PartialFunction.fromFunction(message -> {
        call.reply(answer(message, call.senderAddress()));
        return BoxedUnit.UNIT;
      });
    }

    private Option<InetSocketAddress> answer(Object message, RpcAddress sender) {
      if (message instanceof Tuple2<?, ?> entry) {
        executors.put(sender, (String) entry._1());
        return Option.apply(addresses.put((String) entry._1(), (InetSocketAddress) entry._2()));
      }
      return Option.apply(addresses.get((String) message));
    }

    @Override
    public void onDisconnected(RpcAddress sender) {
      addresses.remove(executors.remove(sender));
    }
  }
}
