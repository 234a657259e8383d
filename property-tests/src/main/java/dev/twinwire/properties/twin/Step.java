package dev.twinwire.properties.twin;

import dev.twinwire.spi.Access;
import dev.twinwire.spi.Opcode;
import java.util.List;
import java.util.Set;

/**
 * One step of a program. There are two sides and two links between them, each numbered 0 and 1. A
 * pick counts modulo what the side has made, closed or not, and 0 is its first region, which has
 * every right and stays open.
 */
sealed interface Step {
  /**
   * What a program starts with.
   *
   * @param sharing the sides whose queue pairs share a receive queue
   * @param patient whether link 0 retries for ever after an RNR; link 1 never retries, so that no
   *     two senders race for a shared receive
   */
  record Setup(Set<Integer> sharing, boolean patient, int schedule) {}

  /** What is wrong with the way that a request names memory. */
  enum Flaw {
    NONE,
    WRONG_KEY,
    STARTS_BEFORE,
    ENDS_AFTER,
    MISALIGNED
  }

  enum Flag {
    UNSIGNALED,
    FENCED,
    IMMEDIATE,
    INLINE,
    /** The peer does not first post a receive for it. */
    UNEXPECTED,
    /** Its scatter list and flags are not cut down to what its opcode takes. */
    MALFORMED
  }

  /** A place in one of a side's regions or, for the target of a request, windows. */
  record Place(int pick, int offset, Flaw flaw) {}

  record Piece(Place place, int bytes) {}

  /** For a bind, the target picks one of the side's own windows. */
  record Work(Opcode opcode, List<Piece> pieces, Place target, List<Flag> flags) {}

  record Register(int side, Memories.Kind memory, int offset, int bytes, List<Access> rights)
      implements Step {}

  record Deregister(int side, int pick) implements Step {}

  /** Makes a window, and unless {@code unbound} binds it on the link. */
  record Open(int side, int link, Piece piece, List<Access> rights, boolean unbound)
      implements Step {}

  record Revoke(int side, int pick) implements Step {}

  record Receive(int side, int link, List<Piece> pieces) implements Step {}

  /** Posts a batch. A link that has failed is replaced first, unless {@code evenIfFailed}. */
  record Post(int side, int link, List<Work> batch, boolean evenIfFailed) implements Step {}

  enum Ending {
    FAIL,
    DISCONNECT,
    DESTROY
  }

  record Stop(int side, int link, Ending how) implements Step {}
}
