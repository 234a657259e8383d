package dev.twinwire.scenarios.store;

/** The rare situations that runs of remote memory should reach. */
enum Situation {
  MEMORY_DOUBT_APPLIED,
  MEMORY_DOUBT_NOT_APPLIED,
  MEMORY_DEATH_IN_COMMIT,
  MEMORY_FENCED,
  MEMORY_IN_USE,
  MEMORY_FULL,
  MEMORY_SERVER_RESTARTED,
  MEMORY_LONG_LOG,
  MEMORY_SECOND_PAGE
}
