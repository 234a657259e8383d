package dev.twinwire.verbs;

import dev.twinwire.spi.Trait;
import java.util.EnumSet;
import java.util.Set;

/**
 * The drivers with habits that no verb reports, known by their vendor since a device can have any
 * name. Those of real NICs were read in rdma-core 65 and Linux 6.12.
 */
enum Driver {
  RXE("soft-RoCE loses receive buffers with dying peers; workers get them back"),
  MLX5("Mellanox's drivers give freed keys out again"),
  HNS("hns gives freed keys out again"),
  BNXT(
      "bnxt_re does not always drain a shared receive queue, so each endpoint has buffers of its own"),
  QEDR(
      "qedr never drains a shared receive queue, so each endpoint has buffers of its own; it gives freed keys out again"),
  MANA("mana ignores the inline flag, so nothing is sent inline"),
  OTHER("");

  /** What {@code doctor} says of it. */
  final String note;

  Driver(String note) {
    this.note = note;
  }

  static Driver of(int vendor) {
    return switch (vendor) {
      case 0xFF_FFFF -> RXE;
      case 0x02C9, 0x15B3 -> MLX5;
      case 0x19E5 -> HNS;
      case 0x14E4 -> BNXT;
      case 0x1077 -> QEDR;
      // In Linux 6.12 mana leaves the vendor at 0. Its precautions do another driver no harm.
      case 0x1414, 0 -> MANA;
      default -> OTHER;
    };
  }

  /** Some releases of bnxt_re also refuse posts to a failed queue pair, as mana does. */
  Set<Trait> traits() {
    Set<Trait> traits = EnumSet.of(Trait.ANSWERS_WITHOUT_HOST);
    if (this == BNXT || this == QEDR) {
      traits.add(Trait.OMITS_LAST_RECEIVE_EVENT);
    }
    if (this == BNXT || this == RXE) {
      traits.add(Trait.LOSES_SHARED_RECEIVES);
    }
    if (this == MANA) {
      traits.add(Trait.REFUSES_POSTS_IN_ERROR);
    }
    return traits;
  }

  /** mana accepts an inline size, and then sends from the scatter list with its key. */
  int mostInlineBytes() {
    return this == MANA ? 0 : SendEncoder.MAX_INLINE_BYTES;
  }

  /** Whether a region's key can be that of an earlier one. On soft-RoCE that is rare. */
  boolean reusesKeys() {
    return this == MLX5 || this == HNS || this == QEDR || this == RXE;
  }

  /**
   * bnxt_re raises the event for an access error when retries run out, too.
   *
   * <p>So on that driver, only the failed completion tells the cause.
   */
  String accessError() {
    String usual = "the peer used a wrong key, range or right";
    return this == BNXT ? "the peer did not answer, or a key, range or right was wrong" : usual;
  }
}
