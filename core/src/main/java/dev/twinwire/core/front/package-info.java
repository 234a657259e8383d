/**
 * The thread-safe front: a bare worker on a progress thread, behind blocking calls and futures.
 *
 * <p>Callers hand tasks to the {@code ProgressLoop} through one {@code Mailbox}, so all calls have
 * one order. A request is an {@code Operation}, which the {@code Dispatcher} starts, or keeps in
 * its {@code Lane} while the worker is busy. Tasks never run users' code, so a callback may drain
 * the mailbox. Time, threads and waiting come from the host alone, so a simulator can own them.
 *
 * <p>Users' code runs only through {@code Callbacks}, with the {@code Baton} put down. So the
 * {@code Deputy} can run the worker while the progress thread is stuck there, or dead.
 */
@NullMarked
package dev.twinwire.core.front;

import org.jspecify.annotations.NullMarked;
