/**
 * Both ends of the protocol of rdma-core's {@code rping}, on the SPI alone, to try a backend
 * against a program that shares no code with it.
 *
 * <p>In one ping the client advertises a source buffer, which the server reads, and then a sink,
 * into which the server writes what it read. The server answers each step with a send.
 */
@NullMarked
package dev.twinwire.scenarios.interop;

import org.jspecify.annotations.NullMarked;
