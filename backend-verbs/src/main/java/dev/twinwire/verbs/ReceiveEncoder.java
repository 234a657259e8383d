package dev.twinwire.verbs;

import dev.twinwire.spi.WorkRequest;
import dev.twinwire.verbs.Structs.RecvWr;
import java.lang.foreign.Arena;

/** Turns valid receives into {@code ibv_recv_wr}s. Needs no device. */
final class ReceiveEncoder {
  final RequestChain chain;

  ReceiveEncoder(Arena arena) {
    chain = new RequestChain(arena, RecvWr.SIZE, RecvWr.NEXT, RecvWr.SG_LIST);
  }

  void encode(int slot, WorkRequest request) {
    long wr = chain.request(slot);
    Memory.putLong(wr + RecvWr.WR_ID, request.id());
    Memory.putInt(wr + RecvWr.NUM_SGE, ScatterLists.encode(request, chain.list(slot)));
  }
}
