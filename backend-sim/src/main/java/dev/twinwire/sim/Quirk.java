package dev.twinwire.sim;

/**
 * Where a NIC's driver departs from the strict profile. Each was read, not measured, in the file
 * that it names: those under {@code providers/} in rdma-core 65, the others in Linux 6.12.
 */
enum Quirk {
  /**
   * A freed key goes to the next region unchanged: {@code pop_mkey_locked} in {@code
   * drivers/infiniband/hw/mlx5/mr.c}, and {@code qedr_reg_user_mr} in {@code hw/qedr/verbs.c}.
   */
  REUSES_KEYS,

  /** Nothing in {@code drivers/infiniband/hw/qedr/main.c} raises the last-receive event. */
  NEVER_REPORTS_LAST_RECEIVE,

  /**
   * The last-receive event comes only if the firmware gives no reason for the failure: {@code
   * bnxt_re_handle_qp_async_event} in {@code drivers/infiniband/hw/bnxt_re/main.c}.
   */
  SOMETIMES_REPORTS_LAST_RECEIVE,

  /**
   * A flushed shared receive is dropped: {@code bnxt_re_poll_err_rcqe} in {@code
   * providers/bnxt_re/verbs.c}.
   */
  SWALLOWS_SHARED_FLUSHES,

  /**
   * When retries run out, an access error is raised beside the completion: {@code
   * bnxt_re_handle_qp_async_event} in {@code drivers/infiniband/hw/bnxt_re/main.c}.
   */
  BLAMES_ACCESS_FOR_SILENCE,

  /**
   * A queue pair gets the lowest free number: {@code qed_rdma_bmap_alloc_id} in {@code
   * drivers/net/ethernet/qlogic/qed/qed_rdma.c}. A peer that has yet to let the number's last
   * connection go then rejects the new one: {@code cm_match_req} in {@code core/cm.c}.
   */
  MEETS_STALE_CONNECTIONS,

  /**
   * A queue pair in the error state refuses posts: {@code mana_ib_post_send} and {@code
   * mana_ib_post_recv} in {@code providers/mana/wr.c}.
   */
  REFUSES_POSTS_IN_ERROR
}
