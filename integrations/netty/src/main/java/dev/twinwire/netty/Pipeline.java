package dev.twinwire.netty;

import io.netty.channel.Channel;
import io.netty.channel.DefaultChannelPipeline;

/** Netty's pipeline, with the count of bytes that decides writability opened to the transport. */
final class Pipeline extends DefaultChannelPipeline {
  Pipeline(Channel channel) {
    super(channel);
  }

  /** Changes the count. Handlers hear of a change in writability from a later task. */
  void addPendingBytes(long bytes) {
    if (bytes > 0) {
      incrementPendingOutboundBytes(bytes);
    } else if (bytes < 0) {
      decrementPendingOutboundBytes(-bytes);
    }
  }
}
