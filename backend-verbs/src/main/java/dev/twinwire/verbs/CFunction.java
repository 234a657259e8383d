package dev.twinwire.verbs;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.Locale;
import java.util.Optional;

/** The C functions in use, each under its own name in capitals. */
@SuppressWarnings("ImmutableEnumChecker") // A symbol's address never changes.
enum CFunction {
  CLOSE,
  EVENTFD,
  EVENTFD_READ,
  EVENTFD_WRITE,
  FCNTL,
  GETPAGESIZE,
  GETRLIMIT,
  MMAP,
  MUNMAP,
  PPOLL,
  SCHED_YIELD,
  STRERROR,
  IBV_ACK_ASYNC_EVENT,
  IBV_ACK_CQ_EVENTS,
  IBV_ALLOC_PD,
  IBV_CLOSE_DEVICE,
  IBV_CREATE_COMP_CHANNEL,
  IBV_CREATE_CQ,
  IBV_CREATE_QP,
  IBV_CREATE_SRQ,
  IBV_DEALLOC_PD,
  IBV_DEREG_MR,
  IBV_DESTROY_COMP_CHANNEL,
  IBV_DESTROY_CQ,
  IBV_DESTROY_QP,
  IBV_DESTROY_SRQ,
  IBV_FREE_DEVICE_LIST,
  IBV_GET_ASYNC_EVENT,
  IBV_GET_CQ_EVENT,
  IBV_GET_DEVICE_LIST,
  IBV_MODIFY_QP,
  IBV_OPEN_DEVICE,
  IBV_QUERY_DEVICE,
  IBV_QUERY_PORT,
  IBV_QUERY_QP,
  IBV_REG_MR,
  /** Since rdma-core 25, and the only one that may be missing. */
  IBV_REG_MR_IOVA,
  RDMA_ACCEPT,
  RDMA_ACK_CM_EVENT,
  RDMA_BIND_ADDR,
  RDMA_CONNECT,
  RDMA_CREATE_EVENT_CHANNEL,
  RDMA_CREATE_ID,
  RDMA_DESTROY_EVENT_CHANNEL,
  RDMA_DESTROY_ID,
  RDMA_DISCONNECT,
  RDMA_ESTABLISH,
  RDMA_GET_CM_EVENT,
  RDMA_INIT_QP_ATTR,
  RDMA_LISTEN,
  RDMA_MIGRATE_ID,
  RDMA_NOTIFY,
  RDMA_REJECT,
  RDMA_RESOLVE_ADDR,
  RDMA_RESOLVE_ROUTE,
  RDMA_SET_OPTION;

  /** Null if the function is missing, in which case calling it throws. */
  private final MemorySegment address = lookup().find(symbol()).orElse(MemorySegment.NULL);

  String symbol() {
    return name().toLowerCase(Locale.ROOT);
  }

  boolean isPresent() {
    return address.address() != 0;
  }

  /**
   * Returns the file that has the function. Users have no development packages, hence the version.
   */
  String library() {
    if (name().startsWith("IBV_")) {
      return "libibverbs.so.1";
    }
    return name().startsWith("RDMA_") ? "librdmacm.so.1" : "libc";
  }

  Result call(long... arguments) {
    return Native.call(address, arguments);
  }

  /** Calls it without allocating; pass 0 for arguments that it does not have. */
  int invoke(long a, long b, long c, long d) {
    return Native.invoke(address, a, b, c, d);
  }

  @SuppressWarnings("restricted") // Loading rdma-core is this module's job.
  private SymbolLookup lookup() {
    if (library().equals("libc")) {
      return Linker.nativeLinker().defaultLookup();
    }
    try {
      return SymbolLookup.libraryLookup(library(), Arena.global());
    } catch (IllegalArgumentException notInstalled) {
      return _ -> Optional.empty();
    }
  }
}
