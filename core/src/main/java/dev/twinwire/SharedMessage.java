package dev.twinwire;

/** A message that came to a {@link SharedWorker}. Any thread may use it. */
public interface SharedMessage {
  /** Returns the endpoint that it came from. */
  SharedEndpoint endpoint();

  /** Returns its tag. */
  long tag();

  /** Returns its full length in bytes. */
  long length();
}
