package dev.twinwire.netty;

import static io.netty.channel.ChannelOption.ALLOW_HALF_CLOSURE;
import static io.netty.channel.ChannelOption.IP_TOS;
import static io.netty.channel.ChannelOption.SO_KEEPALIVE;
import static io.netty.channel.ChannelOption.SO_LINGER;
import static io.netty.channel.ChannelOption.SO_RCVBUF;
import static io.netty.channel.ChannelOption.SO_REUSEADDR;
import static io.netty.channel.ChannelOption.SO_SNDBUF;
import static io.netty.channel.ChannelOption.TCP_NODELAY;

import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.DefaultChannelConfig;
import io.netty.channel.MessageSizeEstimator;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.SocketChannelConfig;
import io.netty.util.internal.ObjectUtil;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A {@link TwinwireChannel}'s options. */
final class SocketConfig extends DefaultChannelConfig implements SocketChannelConfig {
  private final Runnable onAutoReadCleared;
  private final RecvByteBufAllocator defaultRecvAllocator = getRecvByteBufAllocator();
  private volatile @Nullable ByteBufAllocator usersAllocator;
  private volatile ByteBufAllocator loopsAllocator = ByteBufAllocator.DEFAULT;
  private volatile boolean allowHalfClosure;
  private volatile int soLinger = -1;
  private volatile int sendBufferBytes = 2 * 1024 * 1024;

  // These are kept, so that programs for sockets run unchanged, and have no effect.
  private volatile int receiveBufferBytes = 1024 * 1024;
  private volatile boolean reuseAddress;
  private volatile boolean keepAlive;
  private volatile boolean tcpNoDelay = true;
  private volatile int trafficClass;

  SocketConfig(Channel channel, Runnable onAutoReadCleared) {
    super(channel);
    this.onAutoReadCleared = onAutoReadCleared;
  }

  void setLoopsAllocator(ByteBufAllocator allocator) {
    loopsAllocator = allocator;
  }

  /** Returns whether the user has left the sizes of the buffers that are read to the transport. */
  @SuppressWarnings("ReferenceEquality")
  boolean takesAnySize() {
    return getRecvByteBufAllocator() == defaultRecvAllocator;
  }

  @Override
  public ByteBufAllocator getAllocator() {
    ByteBufAllocator chosen = usersAllocator;
    return chosen == null ? loopsAllocator : chosen;
  }

  @Override
  public SocketChannelConfig setAllocator(ByteBufAllocator allocator) {
    usersAllocator = ObjectUtil.checkNotNull(allocator, "allocator");
    return this;
  }

  @Override
  protected void autoReadCleared() {
    onAutoReadCleared.run();
  }

  @Override
  public Map<ChannelOption<?>, Object> getOptions() {
    return getOptions(
        super.getOptions(),
        ALLOW_HALF_CLOSURE,
        SO_LINGER,
        SO_SNDBUF,
        SO_RCVBUF,
        SO_REUSEADDR,
        SO_KEEPALIVE,
        TCP_NODELAY,
        IP_TOS);
  }

  @Override
  @SuppressWarnings("unchecked") // Each option has its getter's type.
  public <T> T getOption(ChannelOption<T> option) {
    if (option.equals(ALLOW_HALF_CLOSURE)) {
      return (T) Boolean.valueOf(allowHalfClosure);
    }
    if (option.equals(SO_LINGER)) {
      return (T) Integer.valueOf(soLinger);
    }
    if (option.equals(SO_SNDBUF)) {
      return (T) Integer.valueOf(sendBufferBytes);
    }
    if (option.equals(SO_RCVBUF)) {
      return (T) Integer.valueOf(receiveBufferBytes);
    }
    if (option.equals(SO_REUSEADDR)) {
      return (T) Boolean.valueOf(reuseAddress);
    }
    if (option.equals(SO_KEEPALIVE)) {
      return (T) Boolean.valueOf(keepAlive);
    }
    if (option.equals(TCP_NODELAY)) {
      return (T) Boolean.valueOf(tcpNoDelay);
    }
    if (option.equals(IP_TOS)) {
      return (T) Integer.valueOf(trafficClass);
    }
    return super.getOption(option);
  }

  @Override
  public <T> boolean setOption(ChannelOption<T> option, T value) {
    validate(option, value);
    if (option.equals(ALLOW_HALF_CLOSURE)) {
      setAllowHalfClosure((Boolean) value);
    } else if (option.equals(SO_LINGER)) {
      setSoLinger((Integer) value);
    } else if (option.equals(SO_SNDBUF)) {
      setSendBufferSize((Integer) value);
    } else if (option.equals(SO_RCVBUF)) {
      setReceiveBufferSize((Integer) value);
    } else if (option.equals(SO_REUSEADDR)) {
      setReuseAddress((Boolean) value);
    } else if (option.equals(SO_KEEPALIVE)) {
      setKeepAlive((Boolean) value);
    } else if (option.equals(TCP_NODELAY)) {
      setTcpNoDelay((Boolean) value);
    } else if (option.equals(IP_TOS)) {
      setTrafficClass((Integer) value);
    } else {
      return super.setOption(option, value);
    }
    return true;
  }

  @Override
  public boolean isAllowHalfClosure() {
    return allowHalfClosure;
  }

  @Override
  public SocketChannelConfig setAllowHalfClosure(boolean value) {
    allowHalfClosure = value;
    return this;
  }

  @Override
  public int getSoLinger() {
    return soLinger;
  }

  @Override
  public SocketChannelConfig setSoLinger(int value) {
    soLinger = value;
    return this;
  }

  @Override
  public int getSendBufferSize() {
    return sendBufferBytes;
  }

  @Override
  public SocketChannelConfig setSendBufferSize(int value) {
    sendBufferBytes = ObjectUtil.checkPositive(value, "SO_SNDBUF");
    return this;
  }

  @Override
  public int getReceiveBufferSize() {
    return receiveBufferBytes;
  }

  @Override
  public SocketChannelConfig setReceiveBufferSize(int value) {
    receiveBufferBytes = ObjectUtil.checkPositive(value, "SO_RCVBUF");
    return this;
  }

  @Override
  public boolean isReuseAddress() {
    return reuseAddress;
  }

  @Override
  public SocketChannelConfig setReuseAddress(boolean value) {
    reuseAddress = value;
    return this;
  }

  @Override
  public boolean isKeepAlive() {
    return keepAlive;
  }

  @Override
  public SocketChannelConfig setKeepAlive(boolean value) {
    keepAlive = value;
    return this;
  }

  @Override
  public boolean isTcpNoDelay() {
    return tcpNoDelay;
  }

  @Override
  public SocketChannelConfig setTcpNoDelay(boolean value) {
    tcpNoDelay = value;
    return this;
  }

  @Override
  public int getTrafficClass() {
    return trafficClass;
  }

  @Override
  public SocketChannelConfig setTrafficClass(int value) {
    trafficClass = ObjectUtil.checkPositiveOrZero(value, "IP_TOS");
    return this;
  }

  @Override
  public SocketChannelConfig setPerformancePreferences(
      int connectionTime, int latency, int bandwidth) {
    return this;
  }

  @Override
  public SocketChannelConfig setConnectTimeoutMillis(int millis) {
    super.setConnectTimeoutMillis(millis);
    return this;
  }

  @Override
  @Deprecated
  public SocketChannelConfig setMaxMessagesPerRead(int count) {
    super.setMaxMessagesPerRead(count);
    return this;
  }

  @Override
  public SocketChannelConfig setWriteSpinCount(int count) {
    super.setWriteSpinCount(count);
    return this;
  }

  @Override
  public SocketChannelConfig setAutoRead(boolean autoRead) {
    super.setAutoRead(autoRead);
    return this;
  }

  @Override
  public SocketChannelConfig setMessageSizeEstimator(MessageSizeEstimator estimator) {
    super.setMessageSizeEstimator(estimator);
    return this;
  }

  @Override
  public SocketChannelConfig setWriteBufferWaterMark(WriteBufferWaterMark marks) {
    super.setWriteBufferWaterMark(marks);
    return this;
  }

  @Override
  public SocketChannelConfig setRecvByteBufAllocator(RecvByteBufAllocator allocator) {
    super.setRecvByteBufAllocator(allocator);
    return this;
  }

  @Override
  public SocketChannelConfig setAutoClose(boolean autoClose) {
    super.setAutoClose(autoClose);
    return this;
  }
}
