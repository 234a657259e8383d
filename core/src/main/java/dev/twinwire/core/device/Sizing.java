package dev.twinwire.core.device;

import dev.twinwire.Settings;
import dev.twinwire.core.flow.FlowControl;
import dev.twinwire.core.pin.Pages;
import dev.twinwire.core.wire.Wire;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Limits;
import dev.twinwire.spi.TransportException;

/**
 * The settings, cut down to what the device and the pin budget allow.
 *
 * <p>The completion queue cannot overrun, because it has an entry for everything that can be
 * outstanding: {@code sharedReceives + extraReceives + spareWork + maxEndpoints * (1 +
 * ownReceives)}. Each endpoint may always have one work request posted, and borrows the others from
 * {@code spareWork}; so peers that are stuck can slow the others, but not stop them.
 *
 * @param sharedReceives the buffers in the shared receive queue; 0 if there is none
 * @param extraReceives the room in that queue for more: for many endpoints, or to replace lost ones
 * @param ownReceives the buffers in each endpoint's receive queue; 0 if they share one
 * @param copyBytes the length up to which copying beats registering
 */
public record Sizing(
    Pages pages,
    int packetBytes,
    int packetWindow,
    int sharedReceives,
    int extraReceives,
    int ownReceives,
    int sendDepth,
    int spareWork,
    int maxEndpoints,
    int maxScatter,
    int chunkBytes,
    int copyBytes) {
  private static final int MOST_SPARE_WORK = 1024;
  private static final int MOST_REPLACEMENTS = 64;
  private static final int FEW_ENDPOINTS = 64;
  private static final int RECEIVES_PER_ENDPOINT = 2;
  private static final int MOST_BYTES_FOR_ENDPOINTS = 16 << 20;
  private static final int LARGEST_UNSHARED_WINDOW = 16;
  private static final int SMALLEST_QUEUE = 2 + FlowControl.UNCOUNTED_PACKETS;

  static Sizing of(Settings settings, Limits limits, int pageBytes, long pinLimitBytes) {
    long regionBytes =
        Long.highestOneBit(Math.min(settings.maxRegionBytes(), limits.maxRegionBytes()));
    Pages pages = new Pages(pageBytes, Math.max(pageBytes, regionBytes));
    int packetBytes =
        (int)
            Math.min(
                settings.packetBytes(), Math.min(pages.regionBytes(), limits.maxMessageBytes()));
    int quarter = limits.maxCompletionEntries() / 4;
    int window = settings.packetWindow();
    int shared = 0;
    int own = 0;
    if (limits.has(Capability.SHARED_RECEIVE_QUEUES)) {
      int most =
          Math.min(
              settings.sharedReceiveBuffers(), Math.min(limits.maxSharedQueueDepth(), quarter));
      shared = Math.clamp(pinLimitBytes / 4 / packetBytes, 1, Math.max(1, most));
    } else {
      int deepest = Math.min(limits.maxQueueDepth(), 2 * quarter) - FlowControl.UNCOUNTED_PACKETS;
      window = Math.min(window, Math.min(LARGEST_UNSHARED_WINDOW, deepest));
      own = window + FlowControl.UNCOUNTED_PACKETS;
    }
    if (window < 2 || quarter == 0 || packetBytes < Wire.SMALLEST_PACKET_BYTES) {
      throw new TransportException(
          TransportException.Reason.UNAVAILABLE,
          "the device is too small: it needs queues of "
              + SMALLEST_QUEUE
              + " and messages of "
              + Wire.SMALLEST_PACKET_BYTES
              + " bytes");
    }
    int spare = Math.min(MOST_SPARE_WORK, quarter);
    long affordable = Math.min(MOST_BYTES_FOR_ENDPOINTS, pinLimitBytes / 4) / packetBytes;
    int grown =
        (int)
            Math.max(
                shared,
                Math.min(affordable, (long) RECEIVES_PER_ENDPOINT * settings.maxEndpoints()));
    int extra =
        shared == 0
            ? 0
            : Math.min(
                Math.min(grown - shared + MOST_REPLACEMENTS, quarter),
                limits.maxSharedQueueDepth() - shared);
    int fit = (limits.maxCompletionEntries() - shared - extra - spare) / (1 + own);
    return new Sizing(
        pages,
        packetBytes,
        window,
        shared,
        extra,
        own,
        Math.min(limits.maxQueueDepth(), 2 * window),
        spare,
        Math.min(settings.maxEndpoints(), Math.min(limits.maxQueuePairs(), fit)),
        Math.min(2, limits.maxScatter()),
        (int) Math.min(settings.chunkBytes(), limits.maxMessageBytes()),
        Math.min(packetBytes, settings.eagerBytes()));
  }

  /**
   * Returns how many shared receives to keep for this many endpoints. With far fewer than peers, a
   * burst from all of them becomes a storm of retries, which can starve a software device's host.
   */
  public int sharedReceivesFor(int endpoints) {
    int most = sharedReceives + Math.max(0, extraReceives - MOST_REPLACEMENTS);
    return endpoints <= FEW_ENDPOINTS
        ? sharedReceives
        : Math.clamp((long) RECEIVES_PER_ENDPOINT * endpoints, sharedReceives, most);
  }

  public int completionEntries() {
    return sharedReceives + extraReceives + spareWork + maxEndpoints * (1 + ownReceives);
  }
}
