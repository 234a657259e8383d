/**
 * Recoverable remote memory. A {@link dev.twinwire.memory.MemoryServer} lends its memory; a {@link
 * dev.twinwire.memory.MemoryClient} creates a {@link dev.twinwire.memory.Space} of blocks there,
 * changes it in transactions, and after a crash recovers it as of its last commit.
 *
 * <p>The server keeps memory only: when it stops, every space is gone. Misuse throws the usual
 * unchecked exceptions; what goes wrong at the server or on the way is a {@link
 * dev.twinwire.memory.MemoryException}; a lack of local memory or of a device throws as it does in
 * {@link dev.twinwire.Twinwire}. The library implements every interface here but {@code
 * Block.Source}, and later releases add methods to them.
 *
 * <p>Time, threads and ids come from {@link dev.twinwire.Twinwire#host}, so servers and clients run
 * deterministically on the simulator.
 */
@NullMarked
package dev.twinwire.memory;

import org.jspecify.annotations.NullMarked;
