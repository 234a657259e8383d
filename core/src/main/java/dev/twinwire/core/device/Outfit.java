package dev.twinwire.core.device;

import dev.twinwire.spi.QueuePair;
import org.jspecify.annotations.Nullable;

/**
 * What one connection, or one attempt at it, has of a device.
 *
 * @param ring its own receive buffers; null if it uses the device's shared ones
 */
public record Outfit(Nic nic, Queues queues, QueuePair queuePair, @Nullable ReceiveRing ring) {}
