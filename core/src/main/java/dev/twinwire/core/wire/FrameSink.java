package dev.twinwire.core.wire;

import java.lang.foreign.MemorySegment;

/**
 * Takes a packet's parts in order; see {@link Wire}. A payload is a range of the packet's memory,
 * valid during the call. Any method may throw {@link MalformedException}.
 */
public interface FrameSink {
  void onHeader(
      boolean creditsOnly, int packetCredits, int messageCredits, int byteCredits, int sequence);

  void onMessage(long tag, MemorySegment memory, long offset, int length);

  void onBegin(long id, long tag, long length, int code, int channel, boolean eager);

  void onData(long id, MemorySegment memory, long offset, int length);

  void onGrant(long id, long length, long address, int key, int flags);

  void onServed(long id);

  void onAbort(long id);

  void onStop(long id);

  void onCancel(long callId);

  void onStreamData(long position, MemorySegment memory, long offset, int length);

  void onStreamEnd(long position);

  void onStreamCredit(long bytes);

  void onHello(boolean last, MemorySegment token);

  void onWelcome();

  void onRefuse(String reason);

  void onClose(int sequence);
}
