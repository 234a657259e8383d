package dev.twinwire.properties.twin;

/** Where the rules of verbs let a device differ from the twin, and why. */
enum Allowance {
  UNFINISHED_BYTES("other bytes under failed or waiting work, which stops at any packet"),
  PINNED_FILE("a mapped file pinned for writing, which is up to the file system and the device"),
  LOCAL_ERROR_RACE("a local error that did or did not flush earlier work, which ends the program"),

  // The twin has soft-RoCE's habits, so the rest holds only for other devices.
  ERROR_NAME("another status for the same failure, as in the table of deviations"),
  OPTIONAL_EVENT("an optional event, at the target of a bad request or the caller of a disconnect"),
  LATE_REFUSAL("left out a bad window, bind or atomic, which may be refused early or late"),
  LATE_CHECK("left out a bad scatter entry, which may be checked before or while its bytes move"),
  REFUSED_IMMEDIATE("left out a doubtful write with an immediate, which may take a receive or not"),
  KEY_REUSE("left out the keys of closed regions and windows, which a new one may be given"),
  DECLARED_TRAIT(
      "left out a shared queue or a post in the error state, as the device's traits ask"),
  SOFT_ROCE_DEFECT("left out work that meets a defect of soft-RoCE in the twin");

  final String reason;

  Allowance(String reason) {
    this.reason = reason;
  }
}
