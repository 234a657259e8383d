package dev.twinwire.sim;

/**
 * The bytes that a driver's queues pin, by the sizing code in rdma-core 65: {@code verbs.c} and
 * {@code srq.c} of mlx5, {@code verbs.c} of bnxt_re, {@code uverbs.c} and {@code uk.c} of irdma,
 * {@code qelr_verbs.c} of qedr, and {@code qp.c} and {@code cq.c} of mana.
 */
record QueueMemory(Temper temper, int pageBytes) {
  private static final int STRICT_ENTRY_BYTES = 64;

  /** A queue pair on a shared queue has no receives. */
  long ofQueuePair(long sends, long receives, int scatter, int inlineBytes) {
    return switch (temper) {
      case RXE, TINY -> 0;
      case STRICT -> pages((sends + receives) * STRICT_ENTRY_BYTES);
      case MLX5 -> {
        // Every entry has 192 bytes of room for a window's bind.
        long inline = inlineBytes == 0 ? 0 : roundUp(4 + inlineBytes, 16);
        long entry = roundUp(192 + Math.max(16L * scatter, inline), 64);
        yield pages(ring(sends * entry) + ring(receives) * ring(16L * scatter));
      }
      case BNXT ->
          pages(ring(sends + 129) * (128 + 16))
              + (receives == 0 ? 0 : pages(ring(receives + 1) * 128));
      case IRDMA -> {
        int shift = scatter >= 8 ? 3 : scatter >= 4 ? 2 : scatter > 1 ? 1 : 0;
        int sendShift = Math.max(shift, inlineBytes > 39 ? 2 : inlineBytes > 8 ? 1 : 0);
        long send = roundUp(ring((sends << sendShift) + 258) * 32, 4096);
        yield pages(send + roundUp(ring((receives << shift) + 1) * 32, 4096) + 64);
      }
      case QEDR -> pages(sends * 288) + pages(receives * 64);
      case MANA ->
          pages(ring(sends * roundUp(48 + 16L * scatter, 32)))
              + pages(ring(receives * roundUp(16 + 16L * scatter, 32)))
              + 3 * pages(1);
    };
  }

  /** The extra page of mlx5 stands for its doorbell records, which many queues share. */
  long ofCompletionQueue(long entries) {
    return switch (temper) {
      case RXE, TINY -> 0;
      case STRICT -> pages(entries * STRICT_ENTRY_BYTES);
      case MLX5 -> pages(ring(entries + 1) * 64) + pages(1);
      case BNXT -> pages(ring(entries + 1) * 32);
      case IRDMA -> pages((entries + 1) * 64) + pages(1);
      case QEDR -> pages((entries + 1) * 32);
      case MANA -> pages(ring(entries * 64));
    };
  }

  long ofSharedQueue(long depth, int scatter) {
    return switch (temper) {
      case RXE, TINY -> 0;
      case STRICT, IRDMA, MANA -> pages(depth * STRICT_ENTRY_BYTES);
      case MLX5 -> pages(ring(2 * depth + 1) * ring(16 + 16L * scatter));
      case BNXT -> pages(ring(depth + 1) * 128);
      case QEDR -> pages(depth * 80) + pages(1);
    };
  }

  private long pages(long bytes) {
    return roundUp(bytes, pageBytes);
  }

  private static long roundUp(long value, long step) {
    return Math.ceilDiv(value, step) * step;
  }

  /** Rounds up to a power of two, unless it is 0. */
  private static long ring(long value) {
    return value <= 1 ? value : Long.highestOneBit(value - 1) << 1;
  }
}
