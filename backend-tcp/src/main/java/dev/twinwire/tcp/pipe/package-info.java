/**
 * What the software NIC needs from whatever carries its bytes. Not an API.
 *
 * <p>A {@link dev.twinwire.tcp.pipe.Medium} gives each device a {@link
 * dev.twinwire.tcp.pipe.Switchboard}, which makes the device's pipes and says which of them are
 * ready. Only {@code select} blocks, and nothing that moves bytes may allocate.
 */
@NullMarked
package dev.twinwire.tcp.pipe;

import org.jspecify.annotations.NullMarked;
