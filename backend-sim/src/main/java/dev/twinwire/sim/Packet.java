package dev.twinwire.sim;

import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.WorkStatus;

/** What travels between two queue pairs. It owns a copy of its payload. Pooled. */
final class Packet {
  enum Type {
    REQUEST,
    ACK,
    /** Part of the answer to a read or an atomic. */
    DATA,
    /** Receiver not ready. */
    RNR,
    NAK
  }

  private static final byte[] NO_BYTES = {};

  Type type = Type.ACK;

  /** Numbers the requests of one queue pair. */
  long sequence;

  long arrival;

  /** Where the payload lies in a message of {@link #total} bytes. */
  long offset;

  int bytes;
  long total;
  byte[] data = NO_BYTES;

  Opcode opcode = Opcode.PROBE;
  boolean hasImmediate;
  int immediate;
  long remoteAddress;
  int remoteKey;
  long operand;
  long swap;
  WorkStatus status = WorkStatus.SUCCESS;

  Packet reset(Type newType, long newSequence) {
    type = newType;
    sequence = newSequence;
    offset = 0;
    bytes = 0;
    total = 0;
    return this;
  }

  Packet describe(Work work) {
    opcode = work.opcode;
    total = work.length;
    hasImmediate = work.hasImmediate;
    immediate = work.immediate;
    remoteAddress = work.remoteAddress;
    remoteKey = work.remoteKey;
    operand = work.operand;
    swap = work.swap;
    return this;
  }

  /** Makes room for as much of the message, from this offset on, as a packet holds. */
  Packet carry(long from, int mtu) {
    offset = from;
    bytes = (int) Math.min(total - from, mtu);
    if (data.length < bytes) {
      data = new byte[bytes <= 256 ? 256 : mtu];
    }
    return this;
  }

  /** Returns whether no more of its message follows. */
  boolean isLast() {
    return bytes == 0 || offset + bytes == total;
  }
}
