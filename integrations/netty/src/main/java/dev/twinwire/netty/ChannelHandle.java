package dev.twinwire.netty;

import io.netty.channel.IoHandle;

/** A channel, as its event loop sees it. */
interface ChannelHandle extends IoHandle {
  /** Returns whether its close has begun, and needs further turns of the loop. */
  boolean isClosing();

  @Override
  void close();
}
