package dev.twinwire.sim;

import dev.twinwire.spi.Host;

/**
 * What a node's process holds at one moment.
 *
 * @param devices open devices
 * @param domains open protection domains
 * @param completionQueues open completion queues
 * @param queuePairs open queue pairs
 * @param sharedReceiveQueues open shared receive queues
 * @param regions open regions
 * @param windows open memory windows
 * @param acceptors listening ports
 * @param mappings open mappings from {@link Host#map}
 * @param pinnedBytes what counts against the pin limit, in whole pages
 */
public record Resources(
    int devices,
    int domains,
    int completionQueues,
    int queuePairs,
    int sharedReceiveQueues,
    int regions,
    int windows,
    int acceptors,
    int mappings,
    long pinnedBytes) {
  /** What a process holds when it has leaked nothing. */
  public static final Resources NONE = new Resources(0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
}
