package dev.twinwire.core.device;

import dev.twinwire.Settings;
import dev.twinwire.core.flow.FlowControl;
import dev.twinwire.core.pin.Pages;
import dev.twinwire.core.wire.Wire;
import dev.twinwire.spi.Capability;
import dev.twinwire.spi.Limits;
import dev.twinwire.spi.Trait;
import dev.twinwire.spi.TransportException;
import java.util.Set;

/**
 * The settings, cut down to what the device and the pin limit allow.
 *
 * <p>The completion queue cannot overrun, because it has an entry for everything that can be
 * outstanding: see {@link #completionEntries}. Each endpoint may always have one work request
 * posted, and borrows the others from {@code spareWork}; so peers that are stuck can slow the
 * others, but not stop them.
 *
 * <p>{@code PinLimitTest} has, for each NIC profile, how many endpoints work under a {@code ulimit
 * -l} of 8 MiB.
 *
 * @param sharedReceives the buffers in the shared receive queue; 0 if there is none
 * @param extraReceives the room in that queue for more: for many endpoints, or to replace lost ones
 * @param receivesPerEndpoint the shared buffers to keep for each, even while they are few
 * @param roomy the queues of an endpoint, for up to {@code roomyEndpoints} of them at a time
 * @param lean the queues of the others, which pin as little as can be
 * @param copyBytes the length up to which copying beats registering
 */
public record Sizing(
    Pages pages,
    int packetBytes,
    int sharedReceives,
    int extraReceives,
    int receivesPerEndpoint,
    Queues roomy,
    Queues lean,
    int roomyEndpoints,
    int spareWork,
    int maxEndpoints,
    int maxScatter,
    int chunkBytes,
    int copyBytes) {
  private static final int MOST_SPARE_WORK = 1024;
  private static final int MOST_REPLACEMENTS = 64;
  private static final int FEW_ENDPOINTS = 64;
  private static final int LEAST_RECEIVES_PER_ENDPOINT = 2;
  private static final int MOST_RECEIVES_PER_ENDPOINT = 8;
  private static final int MOST_BYTES_FOR_ENDPOINTS = 16 << 20;
  private static final int LARGEST_UNSHARED_WINDOW = 16;
  private static final int SMALLEST_WINDOW = 2;
  private static final int SMALLEST_QUEUE = SMALLEST_WINDOW + FlowControl.UNCOUNTED_PACKETS;

  /** What a place in a send queue pins on mlx5, whose places are the largest. */
  private static final int SEND_ENTRY_BYTES = 512;

  /** With completions of up to 128 bytes, the spare work then pins a sixteenth of the limit. */
  private static final int HOST_BYTES_PER_SPARE_WORK = 2048;

  /**
   * What may be pinned.
   *
   * @param queueBytes the limit that this device's queues count against
   * @param regionBytes the limit for regions, of which receive buffers get a quarter
   * @param devices how many share that quarter
   */
  record Pinning(int pageBytes, long queueBytes, long regionBytes, int devices) {}

  static Sizing of(Settings settings, Limits limits, Set<Trait> traits, Pinning pinning) {
    long pinLimitBytes = pinning.regionBytes();
    long regionBytes =
        Long.highestOneBit(Math.min(settings.maxRegionBytes(), limits.maxRegionBytes()));
    Pages pages = new Pages(pinning.pageBytes(), Math.max(pinning.pageBytes(), regionBytes));
    int packetBytes =
        (int)
            Math.min(
                settings.packetBytes(), Math.min(pages.regionBytes(), limits.maxMessageBytes()));
    int quarter = limits.maxCompletionEntries() / 4;
    long affordableBuffers = pinLimitBytes / 4 / pinning.devices() / packetBytes;
    int window = settings.packetWindow();
    int shared = 0;
    int own = 0;
    // Without the last-receive event, nothing tells when a shared queue's user has drained.
    if (limits.has(Capability.SHARED_RECEIVE_QUEUES)
        && !traits.contains(Trait.OMITS_LAST_RECEIVE_EVENT)) {
      int most =
          Math.min(
              settings.sharedReceiveBuffers(), Math.min(limits.maxSharedQueueDepth(), quarter));
      shared = Math.clamp(affordableBuffers, 1, Math.max(1, most));
    } else {
      int deepest = Math.min(limits.maxQueueDepth(), 2 * quarter) - FlowControl.UNCOUNTED_PACKETS;
      window = Math.min(window, Math.min(LARGEST_UNSHARED_WINDOW, deepest));
      own = window + FlowControl.UNCOUNTED_PACKETS;
    }
    if (window < SMALLEST_WINDOW || quarter == 0 || packetBytes < Wire.SMALLEST_PACKET_BYTES) {
      throw new TransportException(
          TransportException.Reason.UNAVAILABLE,
          "the device is too small: it needs queues of "
              + SMALLEST_QUEUE
              + " and messages of "
              + Wire.SMALLEST_PACKET_BYTES
              + " bytes");
    }
    long hostBytes = pinning.queueBytes();
    Queues roomy = new Queues(window, own, Math.min(limits.maxQueueDepth(), 2 * window));
    int onePage = Math.min(roomy.sendDepth(), pages.pageBytes() / SEND_ENTRY_BYTES);
    Queues lean =
        own == 0
            ? new Queues(window, 0, onePage)
            : new Queues(SMALLEST_WINDOW, SMALLEST_QUEUE, onePage);
    long roomyEndpoints =
        Math.min(
            hostBytes / 8 / SEND_ENTRY_BYTES / roomy.sendDepth(),
            own == 0 ? Long.MAX_VALUE : affordableBuffers / own);
    int spare =
        Math.clamp(hostBytes / HOST_BYTES_PER_SPARE_WORK, 1, Math.min(MOST_SPARE_WORK, quarter));
    // A stream can stop within any message, which then holds its buffer until the peer is given up.
    int perEndpoint =
        traits.contains(Trait.ANSWERS_WITHOUT_HOST)
            ? Math.min(MOST_RECEIVES_PER_ENDPOINT, shared / 16)
            : 1;
    long wanted =
        (long) Math.max(LEAST_RECEIVES_PER_ENDPOINT, perEndpoint) * settings.maxEndpoints();
    long grown =
        Math.min(wanted, Math.min(affordableBuffers, MOST_BYTES_FOR_ENDPOINTS / packetBytes));
    int extra =
        shared == 0
            ? 0
            : Math.min(
                Math.min((int) Math.max(0, grown - shared) + MOST_REPLACEMENTS, quarter),
                limits.maxSharedQueueDepth() - shared);
    int fit = (limits.maxCompletionEntries() - shared - extra - spare) / (1 + own);
    // One more than could ever be pinned, so that the pin limit gets the blame.
    long pinnable =
        1 + pinLimitBytes / (Wire.SMALLEST_PACKET_BYTES + (long) lean.ownReceives() * packetBytes);
    int maxEndpoints =
        (int)
            Math.min(
                Math.min(settings.maxEndpoints(), pinnable), Math.min(limits.maxQueuePairs(), fit));
    return new Sizing(
        pages,
        packetBytes,
        shared,
        extra,
        perEndpoint,
        roomy,
        lean,
        (int) Math.min(roomyEndpoints, maxEndpoints),
        spare,
        maxEndpoints,
        Math.min(2, limits.maxScatter()),
        (int) Math.min(settings.chunkBytes(), limits.maxMessageBytes()),
        Math.min(packetBytes, settings.eagerBytes()));
  }

  /** Returns it with no more work and endpoints than another device has room for. */
  Sizing within(Sizing other) {
    return new Sizing(
        pages,
        packetBytes,
        sharedReceives,
        extraReceives,
        receivesPerEndpoint,
        roomy,
        lean,
        roomyEndpoints,
        Math.min(spareWork, other.spareWork),
        Math.min(maxEndpoints, other.maxEndpoints),
        maxScatter,
        chunkBytes,
        copyBytes);
  }

  /** Returns how many shared receives to keep for this many endpoints. */
  public int sharedReceivesFor(int endpoints) {
    int most = sharedReceives + Math.max(0, extraReceives - MOST_REPLACEMENTS);
    int each =
        Math.max(receivesPerEndpoint, endpoints > FEW_ENDPOINTS ? LEAST_RECEIVES_PER_ENDPOINT : 0);
    return Math.clamp((long) each * endpoints, sharedReceives, most);
  }

  public int completionEntries() {
    int own =
        roomyEndpoints * roomy.ownReceives() + (maxEndpoints - roomyEndpoints) * lean.ownReceives();
    return sharedReceives + extraReceives + spareWork + maxEndpoints + own;
  }
}
