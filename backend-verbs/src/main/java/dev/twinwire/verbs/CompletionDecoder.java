package dev.twinwire.verbs;

import dev.twinwire.spi.WorkCompletion;
import dev.twinwire.spi.WorkStatus;
import dev.twinwire.verbs.Structs.Wc;
import java.lang.foreign.Arena;

/** An array of {@code ibv_wc}, and its translation. Needs no device. */
final class CompletionDecoder {
  static final int CAPACITY = 64;

  private final long array;

  CompletionDecoder(Arena arena) {
    array = Memory.allocate(arena, CAPACITY * Wc.SIZE);
  }

  long address() {
    return array;
  }

  /** Fills the holder from a slot, and returns whether the work succeeded. */
  boolean decode(int slot, WorkCompletion into) {
    long entry = array + (long) slot * Wc.SIZE;
    long id = Memory.getLong(entry + Wc.WR_ID);
    int status = Memory.getInt(entry + Wc.STATUS);
    int queuePair = Memory.getInt(entry + Wc.QP_NUM);
    if (status != Abi.IBV_WC_SUCCESS) {
      // Drivers leave the other members as an earlier completion wrote them.
      into.set(id, failure(status), queuePair, 0);
      return false;
    }
    into.set(id, WorkStatus.SUCCESS, queuePair, Memory.getInt(entry + Wc.BYTE_LEN));
    if ((Memory.getInt(entry + Wc.WC_FLAGS) & Abi.IBV_WC_WITH_IMM) != 0) {
      into.setImmediate(Memory.networkOrder(Memory.getInt(entry + Wc.IMM_DATA)));
    }
    return true;
  }

  private static WorkStatus failure(int status) {
    return switch (status) {
      case Abi.IBV_WC_WR_FLUSH_ERR -> WorkStatus.FLUSHED;
      case Abi.IBV_WC_LOC_LEN_ERR -> WorkStatus.LOCAL_LENGTH_ERROR;
      case Abi.IBV_WC_LOC_PROT_ERR, Abi.IBV_WC_LOC_ACCESS_ERR -> WorkStatus.LOCAL_PROTECTION_ERROR;
      case Abi.IBV_WC_LOC_QP_OP_ERR -> WorkStatus.LOCAL_OPERATION_ERROR;
      case Abi.IBV_WC_MW_BIND_ERR -> WorkStatus.BIND_ERROR;
      case Abi.IBV_WC_REM_ACCESS_ERR -> WorkStatus.REMOTE_ACCESS_ERROR;
      case Abi.IBV_WC_REM_INV_REQ_ERR -> WorkStatus.REMOTE_INVALID_REQUEST;
      case Abi.IBV_WC_REM_OP_ERR -> WorkStatus.REMOTE_OPERATION_ERROR;
      case Abi.IBV_WC_RETRY_EXC_ERR -> WorkStatus.RETRY_EXCEEDED;
      case Abi.IBV_WC_RNR_RETRY_EXC_ERR -> WorkStatus.RNR_RETRY_EXCEEDED;
      default -> WorkStatus.OTHER_ERROR;
    };
  }
}
