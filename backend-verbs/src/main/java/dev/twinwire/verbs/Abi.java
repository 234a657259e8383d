package dev.twinwire.verbs;

/**
 * The constants of rdma-core and Linux, under their C names. A test gives each to the C compiler.
 */
final class Abi {

  static final int EPERM = 1;
  static final int EIO = 5;
  static final int ENOMEM = 12;
  static final int EFAULT = 14;
  static final int EBUSY = 16;
  static final int ENODEV = 19;
  static final int EINVAL = 22;
  static final int ENFILE = 23;
  static final int EMFILE = 24;
  static final int ENOSPC = 28;
  static final int EOPNOTSUPP = 95;
  static final int EADDRINUSE = 98;
  static final int EADDRNOTAVAIL = 99;

  static final int AF_INET = 2;
  static final int AF_INET6 = 10;
  static final int F_GETFL = 3;
  static final int F_SETFL = 4;
  static final int O_NONBLOCK = 0x800;
  static final int EFD_NONBLOCK = 0x800;
  static final int EFD_CLOEXEC = 0x80000;
  static final int POLLIN = 1;
  static final int PROT_READ = 1;
  static final int PROT_WRITE = 2;
  static final int MAP_PRIVATE = 2;
  static final int MAP_ANONYMOUS = 0x20;
  static final int RLIMIT_MEMLOCK = 8;
  static final int CAP_IPC_LOCK = 14;

  static final int IBV_TRANSPORT_IB = 0;
  static final int IBV_PORT_ACTIVE = 4;
  static final int IBV_LINK_LAYER_ETHERNET = 2;
  static final int IBV_MTU_256 = 1;
  static final int IBV_ATOMIC_NONE = 0;
  static final int IBV_DEVICE_MEM_WINDOW_TYPE_2A = 0x800000;
  static final int IBV_DEVICE_MEM_WINDOW_TYPE_2B = 0x1000000;
  static final int IBV_MW_TYPE_2 = 2;

  static final int IBV_ACCESS_LOCAL_WRITE = 1;
  static final int IBV_ACCESS_REMOTE_WRITE = 2;
  static final int IBV_ACCESS_REMOTE_READ = 4;
  static final int IBV_ACCESS_REMOTE_ATOMIC = 8;
  static final int IBV_ACCESS_MW_BIND = 16;

  static final int IBV_QPT_RC = 2;
  static final int IBV_QPS_INIT = 1;
  static final int IBV_QPS_RTR = 2;
  static final int IBV_QPS_RTS = 3;
  static final int IBV_QPS_ERR = 6;
  static final int IBV_QP_STATE = 1;
  static final int IBV_QP_ACCESS_FLAGS = 8;
  static final int IBV_QP_PKEY_INDEX = 16;
  static final int IBV_QP_PORT = 32;

  static final int IBV_WR_RDMA_WRITE = 0;
  static final int IBV_WR_RDMA_WRITE_WITH_IMM = 1;
  static final int IBV_WR_SEND = 2;
  static final int IBV_WR_SEND_WITH_IMM = 3;
  static final int IBV_WR_RDMA_READ = 4;
  static final int IBV_WR_ATOMIC_CMP_AND_SWP = 5;
  static final int IBV_WR_ATOMIC_FETCH_AND_ADD = 6;
  static final int IBV_WR_BIND_MW = 8;
  static final int IBV_SEND_FENCE = 1;
  static final int IBV_SEND_SIGNALED = 2;
  static final int IBV_SEND_INLINE = 8;

  static final int IBV_WC_SUCCESS = 0;
  static final int IBV_WC_LOC_LEN_ERR = 1;
  static final int IBV_WC_LOC_QP_OP_ERR = 2;
  static final int IBV_WC_LOC_PROT_ERR = 4;
  static final int IBV_WC_WR_FLUSH_ERR = 5;
  static final int IBV_WC_MW_BIND_ERR = 6;
  static final int IBV_WC_LOC_ACCESS_ERR = 8;
  static final int IBV_WC_REM_INV_REQ_ERR = 9;
  static final int IBV_WC_REM_ACCESS_ERR = 10;
  static final int IBV_WC_REM_OP_ERR = 11;
  static final int IBV_WC_RETRY_EXC_ERR = 12;
  static final int IBV_WC_RNR_RETRY_EXC_ERR = 13;
  static final int IBV_WC_WITH_IMM = 2;

  static final int IBV_EVENT_CQ_ERR = 0;
  static final int IBV_EVENT_QP_FATAL = 1;
  static final int IBV_EVENT_QP_REQ_ERR = 2;
  static final int IBV_EVENT_QP_ACCESS_ERR = 3;
  static final int IBV_EVENT_COMM_EST = 4;
  static final int IBV_EVENT_DEVICE_FATAL = 8;
  static final int IBV_EVENT_PORT_ACTIVE = 9;
  static final int IBV_EVENT_PORT_ERR = 10;
  static final int IBV_EVENT_SRQ_ERR = 14;
  static final int IBV_EVENT_QP_LAST_WQE_REACHED = 16;

  static final int RDMA_PS_TCP = 0x106;
  static final int RDMA_OPTION_ID = 0;
  static final int RDMA_OPTION_ID_TOS = 0;
  static final int RDMA_MAX_RESP_RES = 0xFF;
  static final int RDMA_CM_EVENT_ADDR_RESOLVED = 0;
  static final int RDMA_CM_EVENT_ADDR_ERROR = 1;
  static final int RDMA_CM_EVENT_ROUTE_RESOLVED = 2;
  static final int RDMA_CM_EVENT_ROUTE_ERROR = 3;
  static final int RDMA_CM_EVENT_CONNECT_REQUEST = 4;
  static final int RDMA_CM_EVENT_CONNECT_RESPONSE = 5;
  static final int RDMA_CM_EVENT_CONNECT_ERROR = 6;
  static final int RDMA_CM_EVENT_UNREACHABLE = 7;
  static final int RDMA_CM_EVENT_REJECTED = 8;
  static final int RDMA_CM_EVENT_ESTABLISHED = 9;
  static final int RDMA_CM_EVENT_DISCONNECTED = 10;
  static final int RDMA_CM_EVENT_DEVICE_REMOVAL = 11;

  private Abi() {}
}
