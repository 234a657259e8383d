package dev.twinwire.verbs;

import dev.twinwire.spi.Opcode;
import dev.twinwire.spi.WorkRequest;
import dev.twinwire.verbs.Structs.SendWr;
import java.lang.foreign.Arena;

/** Turns valid work requests into {@code ibv_send_wr}s. Needs no device. */
final class SendEncoder {
  static final int MAX_INLINE_BYTES = 1024;

  final RequestChain chain;
  private final long inlineData;

  SendEncoder(Arena arena) {
    chain = new RequestChain(arena, SendWr.SIZE, SendWr.NEXT, SendWr.SG_LIST);
    inlineData = Memory.allocate(arena, RequestChain.CAPACITY * MAX_INLINE_BYTES);
  }

  void encode(int slot, WorkRequest request) {
    long wr = chain.request(slot);
    int flags =
        (request.isSignaled() ? Abi.IBV_SEND_SIGNALED : 0)
            | (request.isFenced() ? Abi.IBV_SEND_FENCE : 0);
    int entries;
    if (request.isInline()) {
      entries = stageInline(slot, request);
      flags |= entries == 0 ? 0 : Abi.IBV_SEND_INLINE;
    } else {
      entries = ScatterLists.encode(request, chain.list(slot));
    }
    Memory.putLong(wr + SendWr.WR_ID, request.id());
    Memory.putInt(wr + SendWr.NUM_SGE, entries);
    Memory.putInt(wr + SendWr.SEND_FLAGS, flags);
    Memory.putInt(
        wr + SendWr.IMM_DATA,
        request.hasImmediate() ? Memory.networkOrder(request.immediate()) : 0);
    Memory.putInt(
        wr + SendWr.OPCODE,
        request.opcode() == Opcode.SEND ? send(request) : oneSided(wr, request));
  }

  /**
   * The driver reads inline data with the CPU, and would crash the JVM if another thread closed its
   * arena meanwhile. Copying it first leaves that race to the JVM, which throws.
   */
  private int stageInline(int slot, WorkRequest request) {
    long staged = inlineData + (long) slot * MAX_INLINE_BYTES;
    Memory.copy(request.inlineMemory(), request.inlineOffset(), staged, request.inlineLength());
    ScatterLists.put(chain.list(slot), staged, request.inlineLength(), 0);
    return request.inlineLength() == 0 ? 0 : 1;
  }

  private static int send(WorkRequest request) {
    return request.hasImmediate() ? Abi.IBV_WR_SEND_WITH_IMM : Abi.IBV_WR_SEND;
  }

  /** Writes what is peculiar to the kind of work, and returns its opcode. */
  private static int oneSided(long wr, WorkRequest request) {
    return switch (request.opcode()) {
      case WRITE, PROBE ->
          remote(
              wr,
              request,
              request.hasImmediate() ? Abi.IBV_WR_RDMA_WRITE_WITH_IMM : Abi.IBV_WR_RDMA_WRITE);
      case READ -> remote(wr, request, Abi.IBV_WR_RDMA_READ);
      case COMPARE_AND_SWAP -> atomic(wr, request, request.swap(), Abi.IBV_WR_ATOMIC_CMP_AND_SWP);
      case FETCH_AND_ADD -> atomic(wr, request, 0, Abi.IBV_WR_ATOMIC_FETCH_AND_ADD);
      case BIND -> {
        ((VerbsWindow) request.window()).encode(wr);
        yield Abi.IBV_WR_BIND_MW;
      }
      case SEND, RECEIVE -> throw new AssertionError(request.opcode());
    };
  }

  private static int remote(long wr, WorkRequest request, int opcode) {
    Memory.putLong(wr + SendWr.RDMA_ADDR, request.remoteAddress());
    Memory.putInt(wr + SendWr.RDMA_RKEY, request.remoteKey());
    return opcode;
  }

  /**
   * Unlike an immediate, operands are in the host's byte order: the driver swaps them for the wire.
   */
  private static int atomic(long wr, WorkRequest request, long swap, int opcode) {
    Memory.putLong(wr + SendWr.ATOMIC_ADDR, request.remoteAddress());
    Memory.putLong(wr + SendWr.ATOMIC_OPERAND, request.operand());
    Memory.putLong(wr + SendWr.ATOMIC_SWAP, swap);
    Memory.putInt(wr + SendWr.ATOMIC_RKEY, request.remoteKey());
    return opcode;
  }
}
