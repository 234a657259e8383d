package dev.twinwire.verbs;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Offsets in the C structures, on 64-bit Linux. A test gives each to the C compiler.
 *
 * <p>{@code SIZE} is a structure's exact size. {@code ROOM} is what to allocate for one that later
 * releases of rdma-core may extend.
 */
final class Structs {
  /** Names the C structure that a class describes. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.TYPE)
  @interface Struct {
    String value();
  }

  /** Names the C member at an offset, and the width with which it is read and written. */
  @Retention(RetentionPolicy.RUNTIME)
  @Target(ElementType.FIELD)
  @interface Member {
    String name();

    int bytes();
  }

  /** {@code struct ibv_device}. */
  @Struct("ibv_device")
  static final class IbvDevice {
    @Member(name = "transport_type", bytes = 4)
    static final int TRANSPORT_TYPE = 20;

    @Member(name = "name", bytes = 64)
    static final int NAME = 24;

    private IbvDevice() {}
  }

  /** {@code struct ibv_context}. */
  @Struct("ibv_context")
  static final class Context {
    @Member(name = "device", bytes = 8)
    static final int DEVICE = 0;

    @Member(name = "ops.alloc_mw", bytes = 8)
    static final int ALLOC_MW = 64;

    @Member(name = "ops.dealloc_mw", bytes = 8)
    static final int DEALLOC_MW = 80;

    @Member(name = "ops.poll_cq", bytes = 8)
    static final int POLL_CQ = 96;

    @Member(name = "ops.req_notify_cq", bytes = 8)
    static final int REQ_NOTIFY_CQ = 104;

    @Member(name = "ops.post_srq_recv", bytes = 8)
    static final int POST_SRQ_RECV = 168;

    @Member(name = "ops.post_send", bytes = 8)
    static final int POST_SEND = 208;

    @Member(name = "ops.post_recv", bytes = 8)
    static final int POST_RECV = 216;

    @Member(name = "async_fd", bytes = 4)
    static final int ASYNC_FD = 268;

    private Context() {}
  }

  /** {@code struct ibv_device_attr}. */
  @Struct("ibv_device_attr")
  static final class DeviceAttr {
    static final int SIZE = 232;

    @Member(name = "max_mr_size", bytes = 8)
    static final int MAX_MR_SIZE = 80;

    @Member(name = "vendor_id", bytes = 4)
    static final int VENDOR_ID = 96;

    @Member(name = "max_qp", bytes = 4)
    static final int MAX_QP = 108;

    @Member(name = "max_qp_wr", bytes = 4)
    static final int MAX_QP_WR = 112;

    @Member(name = "device_cap_flags", bytes = 4)
    static final int DEVICE_CAP_FLAGS = 116;

    @Member(name = "max_sge", bytes = 4)
    static final int MAX_SGE = 120;

    @Member(name = "max_sge_rd", bytes = 4)
    static final int MAX_SGE_RD = 124;

    @Member(name = "max_cqe", bytes = 4)
    static final int MAX_CQE = 132;

    @Member(name = "max_qp_rd_atom", bytes = 4)
    static final int MAX_QP_RD_ATOM = 144;

    @Member(name = "max_qp_init_rd_atom", bytes = 4)
    static final int MAX_QP_INIT_RD_ATOM = 156;

    @Member(name = "atomic_cap", bytes = 4)
    static final int ATOMIC_CAP = 164;

    @Member(name = "max_srq", bytes = 4)
    static final int MAX_SRQ = 212;

    @Member(name = "max_srq_wr", bytes = 4)
    static final int MAX_SRQ_WR = 216;

    @Member(name = "max_srq_sge", bytes = 4)
    static final int MAX_SRQ_SGE = 220;

    @Member(name = "phys_port_cnt", bytes = 1)
    static final int PHYS_PORT_CNT = 227;

    private DeviceAttr() {}
  }

  /** {@code struct ibv_port_attr}. */
  @Struct("ibv_port_attr")
  static final class PortAttr {
    static final int ROOM = 128;

    @Member(name = "state", bytes = 4)
    static final int STATE = 0;

    @Member(name = "active_mtu", bytes = 4)
    static final int ACTIVE_MTU = 8;

    @Member(name = "max_msg_sz", bytes = 4)
    static final int MAX_MSG_SZ = 20;

    @Member(name = "link_layer", bytes = 1)
    static final int LINK_LAYER = 46;

    private PortAttr() {}
  }

  /** {@code struct ibv_comp_channel}. */
  @Struct("ibv_comp_channel")
  static final class CompChannel {
    @Member(name = "fd", bytes = 4)
    static final int FD = 8;

    private CompChannel() {}
  }

  /** {@code struct ibv_mr}. */
  @Struct("ibv_mr")
  static final class Mr {
    @Member(name = "lkey", bytes = 4)
    static final int LKEY = 36;

    @Member(name = "rkey", bytes = 4)
    static final int RKEY = 40;

    private Mr() {}
  }

  /** {@code struct ibv_mw}. */
  @Struct("ibv_mw")
  static final class Mw {
    @Member(name = "rkey", bytes = 4)
    static final int RKEY = 16;

    private Mw() {}
  }

  /** {@code struct ibv_qp}. */
  @Struct("ibv_qp")
  static final class Qp {
    @Member(name = "qp_num", bytes = 4)
    static final int QP_NUM = 52;

    private Qp() {}
  }

  /** {@code struct ibv_qp_init_attr}. */
  @Struct("ibv_qp_init_attr")
  static final class QpInitAttr {
    static final int SIZE = 64;

    @Member(name = "send_cq", bytes = 8)
    static final int SEND_CQ = 8;

    @Member(name = "recv_cq", bytes = 8)
    static final int RECV_CQ = 16;

    @Member(name = "srq", bytes = 8)
    static final int SRQ = 24;

    @Member(name = "cap.max_send_wr", bytes = 4)
    static final int MAX_SEND_WR = 32;

    @Member(name = "cap.max_recv_wr", bytes = 4)
    static final int MAX_RECV_WR = 36;

    @Member(name = "cap.max_send_sge", bytes = 4)
    static final int MAX_SEND_SGE = 40;

    @Member(name = "cap.max_recv_sge", bytes = 4)
    static final int MAX_RECV_SGE = 44;

    @Member(name = "cap.max_inline_data", bytes = 4)
    static final int MAX_INLINE_DATA = 48;

    @Member(name = "qp_type", bytes = 4)
    static final int QP_TYPE = 52;

    private QpInitAttr() {}
  }

  /** {@code struct ibv_qp_attr}. */
  @Struct("ibv_qp_attr")
  static final class QpAttr {
    static final int ROOM = 256;

    @Member(name = "qp_state", bytes = 4)
    static final int QP_STATE = 0;

    @Member(name = "max_rd_atomic", bytes = 1)
    static final int MAX_RD_ATOMIC = 126;

    @Member(name = "max_dest_rd_atomic", bytes = 1)
    static final int MAX_DEST_RD_ATOMIC = 127;

    @Member(name = "min_rnr_timer", bytes = 1)
    static final int MIN_RNR_TIMER = 128;

    @Member(name = "port_num", bytes = 1)
    static final int PORT_NUM = 129;

    @Member(name = "timeout", bytes = 1)
    static final int TIMEOUT = 130;

    @Member(name = "retry_cnt", bytes = 1)
    static final int RETRY_CNT = 131;

    @Member(name = "rnr_retry", bytes = 1)
    static final int RNR_RETRY = 132;

    private QpAttr() {}
  }

  /** {@code struct ibv_srq_init_attr}. */
  @Struct("ibv_srq_init_attr")
  static final class SrqInitAttr {
    static final int SIZE = 24;

    @Member(name = "attr.max_wr", bytes = 4)
    static final int MAX_WR = 8;

    @Member(name = "attr.max_sge", bytes = 4)
    static final int MAX_SGE = 12;

    private SrqInitAttr() {}
  }

  /** {@code struct ibv_sge}. */
  @Struct("ibv_sge")
  static final class Sge {
    static final int SIZE = 16;

    @Member(name = "addr", bytes = 8)
    static final int ADDR = 0;

    @Member(name = "length", bytes = 4)
    static final int LENGTH = 8;

    @Member(name = "lkey", bytes = 4)
    static final int LKEY = 12;

    private Sge() {}
  }

  /** {@code struct ibv_send_wr}. */
  @Struct("ibv_send_wr")
  static final class SendWr {
    static final int SIZE = 128;

    @Member(name = "wr_id", bytes = 8)
    static final int WR_ID = 0;

    @Member(name = "next", bytes = 8)
    static final int NEXT = 8;

    @Member(name = "sg_list", bytes = 8)
    static final int SG_LIST = 16;

    @Member(name = "num_sge", bytes = 4)
    static final int NUM_SGE = 24;

    @Member(name = "opcode", bytes = 4)
    static final int OPCODE = 28;

    @Member(name = "send_flags", bytes = 4)
    static final int SEND_FLAGS = 32;

    @Member(name = "imm_data", bytes = 4)
    static final int IMM_DATA = 36;

    @Member(name = "wr.rdma.remote_addr", bytes = 8)
    static final int RDMA_ADDR = 40;

    @Member(name = "wr.rdma.rkey", bytes = 4)
    static final int RDMA_RKEY = 48;

    @Member(name = "wr.atomic.remote_addr", bytes = 8)
    static final int ATOMIC_ADDR = 40;

    @Member(name = "wr.atomic.compare_add", bytes = 8)
    static final int ATOMIC_OPERAND = 48;

    @Member(name = "wr.atomic.swap", bytes = 8)
    static final int ATOMIC_SWAP = 56;

    @Member(name = "wr.atomic.rkey", bytes = 4)
    static final int ATOMIC_RKEY = 64;

    @Member(name = "bind_mw.mw", bytes = 8)
    static final int BIND_MW = 80;

    @Member(name = "bind_mw.rkey", bytes = 4)
    static final int BIND_RKEY = 88;

    @Member(name = "bind_mw.bind_info.mr", bytes = 8)
    static final int BIND_MR = 96;

    @Member(name = "bind_mw.bind_info.addr", bytes = 8)
    static final int BIND_ADDR = 104;

    @Member(name = "bind_mw.bind_info.length", bytes = 8)
    static final int BIND_LENGTH = 112;

    @Member(name = "bind_mw.bind_info.mw_access_flags", bytes = 4)
    static final int BIND_ACCESS = 120;

    private SendWr() {}
  }

  /** {@code struct ibv_recv_wr}. */
  @Struct("ibv_recv_wr")
  static final class RecvWr {
    static final int SIZE = 32;

    @Member(name = "wr_id", bytes = 8)
    static final int WR_ID = 0;

    @Member(name = "next", bytes = 8)
    static final int NEXT = 8;

    @Member(name = "sg_list", bytes = 8)
    static final int SG_LIST = 16;

    @Member(name = "num_sge", bytes = 4)
    static final int NUM_SGE = 24;

    private RecvWr() {}
  }

  /** {@code struct ibv_wc}. */
  @Struct("ibv_wc")
  static final class Wc {
    static final int SIZE = 48;

    @Member(name = "wr_id", bytes = 8)
    static final int WR_ID = 0;

    @Member(name = "status", bytes = 4)
    static final int STATUS = 8;

    @Member(name = "byte_len", bytes = 4)
    static final int BYTE_LEN = 20;

    @Member(name = "imm_data", bytes = 4)
    static final int IMM_DATA = 24;

    @Member(name = "qp_num", bytes = 4)
    static final int QP_NUM = 28;

    @Member(name = "wc_flags", bytes = 4)
    static final int WC_FLAGS = 36;

    private Wc() {}
  }

  /** {@code struct ibv_async_event}. */
  @Struct("ibv_async_event")
  static final class AsyncEvent {
    static final int SIZE = 16;

    @Member(name = "element.cq", bytes = 8)
    static final int CQ = 0;

    @Member(name = "element.qp", bytes = 8)
    static final int QP = 0;

    @Member(name = "element.port_num", bytes = 4)
    static final int PORT_NUM = 0;

    @Member(name = "event_type", bytes = 4)
    static final int EVENT_TYPE = 8;

    private AsyncEvent() {}
  }

  /** {@code struct rdma_event_channel}. */
  @Struct("rdma_event_channel")
  static final class EventChannel {
    @Member(name = "fd", bytes = 4)
    static final int FD = 0;

    private EventChannel() {}
  }

  /** {@code struct rdma_cm_id}. */
  @Struct("rdma_cm_id")
  static final class CmId {
    @Member(name = "verbs", bytes = 8)
    static final int VERBS = 0;

    @Member(name = "route.addr.src_storage", bytes = 128)
    static final int SRC_STORAGE = 32;

    @Member(name = "route.addr.dst_storage", bytes = 128)
    static final int DST_STORAGE = 160;

    @Member(name = "port_num", bytes = 1)
    static final int PORT_NUM = 348;

    private CmId() {}
  }

  /** {@code struct rdma_conn_param}. */
  @Struct("rdma_conn_param")
  static final class ConnParam {
    static final int SIZE = 24;

    @Member(name = "private_data", bytes = 8)
    static final int PRIVATE_DATA = 0;

    @Member(name = "private_data_len", bytes = 1)
    static final int PRIVATE_DATA_LEN = 8;

    @Member(name = "responder_resources", bytes = 1)
    static final int RESPONDER_RESOURCES = 9;

    @Member(name = "initiator_depth", bytes = 1)
    static final int INITIATOR_DEPTH = 10;

    @Member(name = "flow_control", bytes = 1)
    static final int FLOW_CONTROL = 11;

    @Member(name = "retry_count", bytes = 1)
    static final int RETRY_COUNT = 12;

    @Member(name = "rnr_retry_count", bytes = 1)
    static final int RNR_RETRY_COUNT = 13;

    @Member(name = "srq", bytes = 1)
    static final int SRQ = 14;

    @Member(name = "qp_num", bytes = 4)
    static final int QP_NUM = 16;

    private ConnParam() {}
  }

  /** {@code struct rdma_cm_event}. */
  @Struct("rdma_cm_event")
  static final class RdmaCmEvent {
    @Member(name = "id", bytes = 8)
    static final int ID = 0;

    @Member(name = "listen_id", bytes = 8)
    static final int LISTEN_ID = 8;

    @Member(name = "event", bytes = 4)
    static final int EVENT = 16;

    @Member(name = "status", bytes = 4)
    static final int STATUS = 20;

    @Member(name = "param.conn", bytes = 24)
    static final int CONN = 24;

    private RdmaCmEvent() {}
  }

  /** {@code struct sockaddr_in}. */
  @Struct("sockaddr_in")
  static final class SockaddrIn {
    @Member(name = "sin_family", bytes = 2)
    static final int SIN_FAMILY = 0;

    @Member(name = "sin_port", bytes = 2)
    static final int SIN_PORT = 2;

    @Member(name = "sin_addr", bytes = 4)
    static final int SIN_ADDR = 4;

    private SockaddrIn() {}
  }

  /** {@code struct sockaddr_in6}. */
  @Struct("sockaddr_in6")
  static final class SockaddrIn6 {
    static final int SIZE = 28;

    @Member(name = "sin6_family", bytes = 2)
    static final int SIN6_FAMILY = 0;

    @Member(name = "sin6_port", bytes = 2)
    static final int SIN6_PORT = 2;

    @Member(name = "sin6_addr", bytes = 16)
    static final int SIN6_ADDR = 8;

    @Member(name = "sin6_scope_id", bytes = 4)
    static final int SIN6_SCOPE_ID = 24;

    private SockaddrIn6() {}
  }

  /** {@code struct pollfd}. */
  @Struct("pollfd")
  static final class PollFd {
    static final int SIZE = 8;

    @Member(name = "fd", bytes = 4)
    static final int FD = 0;

    @Member(name = "events", bytes = 2)
    static final int EVENTS = 4;

    @Member(name = "revents", bytes = 2)
    static final int REVENTS = 6;

    private PollFd() {}
  }

  /** {@code struct timespec}. */
  @Struct("timespec")
  static final class Timespec {
    static final int SIZE = 16;

    @Member(name = "tv_sec", bytes = 8)
    static final int TV_SEC = 0;

    @Member(name = "tv_nsec", bytes = 8)
    static final int TV_NSEC = 8;

    private Timespec() {}
  }

  /** {@code struct rlimit}. */
  @Struct("rlimit")
  static final class Rlimit {
    static final int SIZE = 16;

    @Member(name = "rlim_cur", bytes = 8)
    static final int RLIM_CUR = 0;

    private Rlimit() {}
  }

  private Structs() {}
}
