package dev.twinwire.core.wire;

/**
 * Checks what a peer says. It is no method of the exception, since the JIT inlines none of those.
 */
public final class Protocol {
  private Protocol() {}

  public static void require(boolean holds, String otherwise) {
    if (!holds) {
      throw new MalformedException(otherwise);
    }
  }
}
