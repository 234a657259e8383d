package dev.twinwire.spi;

/** How a work request ended. */
public enum WorkStatus {
  /** It was carried out. */
  SUCCESS,
  /** The queue pair was in the error state. The peer may have seen the request all the same. */
  FLUSHED,
  /** A message did not fit its receive. */
  LOCAL_LENGTH_ERROR,
  /** A local key, range or right was wrong. */
  LOCAL_PROTECTION_ERROR,
  /** The local queue pair could not carry it out. */
  LOCAL_OPERATION_ERROR,
  /** A window could not be bound. */
  BIND_ERROR,
  /** A remote key, range or right was wrong. */
  REMOTE_ACCESS_ERROR,
  /** The peer found the request invalid. */
  REMOTE_INVALID_REQUEST,
  /** The peer could not carry it out. */
  REMOTE_OPERATION_ERROR,
  /** The peer did not answer. */
  RETRY_EXCEEDED,
  /** The peer had no receive posted. */
  RNR_RETRY_EXCEEDED,
  /** Any other failure. */
  OTHER_ERROR
}
