package dev.twinwire;

/** What peers may do to exposed memory. Later releases may add rights. */
public enum Right {
  /** {@link Endpoint#read}. */
  READ,
  /** {@link Endpoint#write}. */
  WRITE,
  /** {@link Endpoint#compareAndSwap} and {@link Endpoint#fetchAndAdd}. */
  ATOMIC
}
