package dev.twinwire.verbs;

import dev.twinwire.verbs.Structs.ConnParam;
import dev.twinwire.verbs.Structs.RdmaCmEvent;

/**
 * A copy of an {@code rdma_cm_event}. The two depths are the peer's offer, as seen from this side.
 */
@SuppressWarnings("ArrayRecordComponent") // The bytes go to one handler, which owns them.
record CmEvent(
    int type,
    int status,
    long id,
    long listenerId,
    byte[] privateData,
    int initiatorDepth,
    int responderResources) {
  static CmEvent copyOf(long event) {
    long parameters = event + RdmaCmEvent.CONN;
    long data = Memory.getLong(parameters + ConnParam.PRIVATE_DATA);
    return new CmEvent(
        Memory.getInt(event + RdmaCmEvent.EVENT),
        Memory.getInt(event + RdmaCmEvent.STATUS),
        Memory.getLong(event + RdmaCmEvent.ID),
        Memory.getLong(event + RdmaCmEvent.LISTEN_ID),
        data == 0
            ? new byte[0]
            : Memory.getBytes(
                data, Memory.getUnsignedByte(parameters + ConnParam.PRIVATE_DATA_LEN)),
        Memory.getUnsignedByte(parameters + ConnParam.INITIATOR_DEPTH),
        Memory.getUnsignedByte(parameters + ConnParam.RESPONDER_RESOURCES));
  }

  /** A status is a negated error number, or else a code of the transport. */
  String describeStatus() {
    return status < 0 ? Result.describe(-status) : "status " + status;
  }
}
