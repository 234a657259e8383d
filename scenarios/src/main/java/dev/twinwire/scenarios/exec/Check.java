package dev.twinwire.scenarios.exec;

/** The families of things that can be found wrong. */
public enum Check {
  /** A request ended twice, never, inside its own call, or under a stale id. */
  EXACTLY_ONCE,
  /** A message went to another receive than the reference matcher's, or out of order. */
  MATCHING,
  /** Bytes, a length or a value differ from what was sent. */
  PAYLOAD,
  /** A request's effect, or a flush's or close's word that all was delivered, was not true. */
  DELIVERY,
  /** Memory was touched that the library had not been given, or had given back. */
  HANDS_OFF,
  /** Something failed that nothing in the script accounts for. */
  UNJUSTIFIED,
  /** Flow-control credits were made or lost. */
  CREDITS,
  /** A limit was exceeded, or a running total is wrong. */
  LIMITS,
  /** Something did not end, or not in time. */
  HANG,
  /** A request starved under load, or waited for more than its turn. */
  FAIRNESS,
  /** Something was left after the close. */
  AUDIT,
  /** The library threw, logged an error, or did not throw on misuse. */
  EXCEPTION,
  /** The library broke a rule of the device. */
  DEVICE,
  /** Two runs of one script differed. */
  DETERMINISM,
  /** An {@code expect} step did not hold. */
  EXPECTATION,
  /** The script itself is at fault: a step does not apply. */
  SCRIPT
}
