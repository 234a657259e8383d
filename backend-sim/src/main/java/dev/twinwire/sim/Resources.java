package dev.twinwire.sim;

import dev.twinwire.spi.Host;

/** What a node's process holds at one moment. Immutable; two are equal if all their counts are. */
public interface Resources {
  /** What a process holds when it has leaked nothing. */
  Resources NONE = new Holdings(0, 0, 0, 0, 0, 0, 0, 0, 0, 0);

  /** Returns the number of open devices. */
  int devices();

  /** Returns the number of open protection domains. */
  int domains();

  /** Returns the number of open completion queues. */
  int completionQueues();

  /** Returns the number of open queue pairs. */
  int queuePairs();

  /** Returns the number of open shared receive queues. */
  int sharedReceiveQueues();

  /** Returns the number of open regions. */
  int regions();

  /** Returns the number of open memory windows. */
  int windows();

  /** Returns the number of listening ports. */
  int acceptors();

  /** Returns the number of open mappings from {@link Host#map}. */
  int mappings();

  /** Returns the bytes that count against the pin limit, in whole pages. */
  long pinnedBytes();
}
