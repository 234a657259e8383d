/**
 * A Netty transport. Make the event loop groups with {@link
 * dev.twinwire.netty.TwinwireIoHandler#newFactory}, and give the bootstraps {@link
 * dev.twinwire.netty.TwinwireServerChannel} and {@link dev.twinwire.netty.TwinwireChannel}.
 */
@NullMarked
package dev.twinwire.netty;

import org.jspecify.annotations.NullMarked;
