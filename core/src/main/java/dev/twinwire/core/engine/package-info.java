/**
 * The worker and its endpoints as users call them, the duty cycle, and the wiring of the layers
 * below.
 *
 * <p>Two rules keep the layers free of re-entrancy. Users' code runs only from {@code
 * Requests.deliver}, when nothing else is on the stack. And a connection is torn down only from
 * {@code Sessions.reap}: whoever meets a failure just starts the drain.
 *
 * <p><b>Layers.</b> A package of {@code core} uses only the packages below it, and the helpers
 * {@code stats}, {@code settings}, {@code inspect} and {@code util}. Only this package knows the
 * {@code Engine} that wires them together. {@code LayersTest} enforces both rules. A lower layer
 * reports upwards through one type:
 *
 * <ul>
 *   <li>{@code connection} through {@code Connection.Owner}: it has failed, has something to send,
 *       or holds one message fewer.
 *   <li>{@code operation} through the protected methods of {@code Request}: a request was cancelled
 *       or has ended.
 *   <li>{@code transmit} through the protected methods of {@code Outgoing}: it is a request's turn,
 *       or its work has completed.
 *   <li>{@code message} through {@code Exchange}: the send or receive of a call or a stream's piece
 *       has begun or ended.
 *   <li>{@code lifecycle} through {@code Lifecycle.Owner}: a close or a drain has begun.
 * </ul>
 */
@NullMarked
package dev.twinwire.core.engine;

import org.jspecify.annotations.NullMarked;
