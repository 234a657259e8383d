package dev.twinwire.tcp;

import dev.twinwire.spi.WorkStatus;

/** Why a responder refuses a request for good, with the code on the wire. */
enum Refusal {
  ACCESS(
      1,
      WorkStatus.REMOTE_ACCESS_ERROR,
      "the peer used a wrong key, range or right, or memory that is gone"),
  INVALID(2, WorkStatus.REMOTE_INVALID_REQUEST, "the peer made an invalid request"),
  OPERATION(3, WorkStatus.REMOTE_OPERATION_ERROR, "a request of the peer could not be carried out");

  final byte code;

  /** How the request ends at the requester. */
  final WorkStatus status;

  /** What the responder's owner is told. */
  final String cause;

  Refusal(int code, WorkStatus status, String cause) {
    this.code = (byte) code;
    this.status = status;
    this.cause = cause;
  }

  static Refusal of(byte code) throws WireException {
    for (Refusal refusal : values()) {
      if (refusal.code == code) {
        return refusal;
      }
    }
    throw new WireException("unknown reason " + code + " for a refusal");
  }
}
