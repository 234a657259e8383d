package dev.twinwire;

/** A message that has begun to arrive. Its getters work from any thread. */
public interface Message {
  /** Returns the endpoint that it came from. */
  Endpoint endpoint();

  /** Returns its tag. */
  long tag();

  /** Returns its full length in bytes. */
  long length();
}
