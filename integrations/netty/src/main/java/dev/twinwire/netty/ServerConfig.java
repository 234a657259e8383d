package dev.twinwire.netty;

import static io.netty.channel.ChannelOption.SO_BACKLOG;
import static io.netty.channel.ChannelOption.SO_RCVBUF;
import static io.netty.channel.ChannelOption.SO_REUSEADDR;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.DefaultChannelConfig;
import io.netty.channel.MessageSizeEstimator;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.ServerChannelRecvByteBufAllocator;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.ServerSocketChannelConfig;
import io.netty.util.internal.ObjectUtil;
import java.util.Map;

/** A {@link TwinwireServerChannel}'s options. */
final class ServerConfig extends DefaultChannelConfig implements ServerSocketChannelConfig {
  private final Runnable onAutoReadCleared;
  private volatile int backlog = 1024;

  // These are kept, so that programs for sockets run unchanged, and have no effect.
  private volatile int receiveBufferBytes = 1024 * 1024;
  private volatile boolean reuseAddress = true;

  ServerConfig(Channel channel, Runnable onAutoReadCleared) {
    super(channel, new ServerChannelRecvByteBufAllocator());
    this.onAutoReadCleared = onAutoReadCleared;
  }

  @Override
  protected void autoReadCleared() {
    onAutoReadCleared.run();
  }

  @Override
  public Map<ChannelOption<?>, Object> getOptions() {
    return getOptions(super.getOptions(), SO_BACKLOG, SO_RCVBUF, SO_REUSEADDR);
  }

  @Override
  @SuppressWarnings("unchecked") // Each option has its getter's type.
  public <T> T getOption(ChannelOption<T> option) {
    if (option.equals(SO_BACKLOG)) {
      return (T) Integer.valueOf(backlog);
    }
    if (option.equals(SO_RCVBUF)) {
      return (T) Integer.valueOf(receiveBufferBytes);
    }
    if (option.equals(SO_REUSEADDR)) {
      return (T) Boolean.valueOf(reuseAddress);
    }
    return super.getOption(option);
  }

  @Override
  public <T> boolean setOption(ChannelOption<T> option, T value) {
    validate(option, value);
    if (option.equals(SO_BACKLOG)) {
      setBacklog((Integer) value);
    } else if (option.equals(SO_RCVBUF)) {
      setReceiveBufferSize((Integer) value);
    } else if (option.equals(SO_REUSEADDR)) {
      setReuseAddress((Boolean) value);
    } else {
      return super.setOption(option, value);
    }
    return true;
  }

  @Override
  public int getBacklog() {
    return backlog;
  }

  @Override
  public ServerSocketChannelConfig setBacklog(int value) {
    backlog = ObjectUtil.checkPositiveOrZero(value, "SO_BACKLOG");
    return this;
  }

  @Override
  public int getReceiveBufferSize() {
    return receiveBufferBytes;
  }

  @Override
  public ServerSocketChannelConfig setReceiveBufferSize(int value) {
    receiveBufferBytes = ObjectUtil.checkPositive(value, "SO_RCVBUF");
    return this;
  }

  @Override
  public boolean isReuseAddress() {
    return reuseAddress;
  }

  @Override
  public ServerSocketChannelConfig setReuseAddress(boolean value) {
    reuseAddress = value;
    return this;
  }

  @Override
  public ServerSocketChannelConfig setPerformancePreferences(
      int connectionTime, int latency, int bandwidth) {
    return this;
  }

  @Override
  public ServerSocketChannelConfig setConnectTimeoutMillis(int millis) {
    super.setConnectTimeoutMillis(millis);
    return this;
  }

  @Override
  @Deprecated
  public ServerSocketChannelConfig setMaxMessagesPerRead(int count) {
    super.setMaxMessagesPerRead(count);
    return this;
  }

  @Override
  public ServerSocketChannelConfig setWriteSpinCount(int count) {
    super.setWriteSpinCount(count);
    return this;
  }

  @Override
  public ServerSocketChannelConfig setAutoRead(boolean autoRead) {
    super.setAutoRead(autoRead);
    return this;
  }

  @Override
  public ServerSocketChannelConfig setMessageSizeEstimator(MessageSizeEstimator estimator) {
    super.setMessageSizeEstimator(estimator);
    return this;
  }

  @Override
  public ServerSocketChannelConfig setWriteBufferWaterMark(WriteBufferWaterMark marks) {
    super.setWriteBufferWaterMark(marks);
    return this;
  }

  @Override
  public ServerSocketChannelConfig setRecvByteBufAllocator(RecvByteBufAllocator allocator) {
    super.setRecvByteBufAllocator(allocator);
    return this;
  }

  @Override
  public ServerSocketChannelConfig setAllocator(ByteBufAllocator allocator) {
    super.setAllocator(allocator);
    return this;
  }

  @Override
  public ServerSocketChannelConfig setWriteBufferHighWaterMark(int bytes) {
    super.setWriteBufferHighWaterMark(bytes);
    return this;
  }

  @Override
  public ServerSocketChannelConfig setWriteBufferLowWaterMark(int bytes) {
    super.setWriteBufferLowWaterMark(bytes);
    return this;
  }
}
