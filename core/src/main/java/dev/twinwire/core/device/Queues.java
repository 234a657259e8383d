package dev.twinwire.core.device;

/**
 * The sizes of one endpoint's queues.
 *
 * @param packetWindow the most packets that its peer may have in flight
 * @param ownReceives the buffers in its receive queue; 0 if it uses the shared one
 */
public record Queues(int packetWindow, int ownReceives, int sendDepth) {}
