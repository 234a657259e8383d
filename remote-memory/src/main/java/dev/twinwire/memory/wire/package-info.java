/**
 * The remote-memory protocol, version 1.
 *
 * <p>A client connects without a token. Every exchange is one call to the handler {@code
 * 0x5457524D}: a {@link dev.twinwire.memory.wire.Request}, answered by a {@link
 * dev.twinwire.memory.wire.Reply}. Block data is never in a frame. It moves by one-sided reads and
 * writes at the locations that replies name.
 *
 * <h2>Frames</h2>
 *
 * <p>A frame is a version byte, a kind byte and the fields below. Numbers are little-endian, and
 * their sizes are in bytes. A field without a size is a name: a length byte and UTF-8. An empty
 * {@code root} means none, and an empty {@code after} starts a listing. Brackets mark a list of at
 * most 1,024 items, and {@code :bytes} a byte string. Both start with a 32-bit count. {@code
 * FramesTest} holds the code to these bytes.
 *
 * <pre>
 * kind  request   fields                                          reply
 * 1     Open      mode:1 space server:8 serial:8 incarnation:8    Opened
 * 2     ListPage  space after limit:4                             Page
 * 3     LookUp    tag                                             Page
 * 4     Key       extent:8                                        Granted
 * 5     Free      [tag]                                           Done
 * 6     Allocate  [tag size:8]                                    Placed
 * 7     Stage     bytes:8                                         Placed
 * 8     Commit    version:8 logBytes:8 checksum:4 root            Done
 * 9     Abort                                                     Done
 * 10    Destroy                                                   Done
 * 11    Describe                                                  Described
 *
 * kind  reply      fields
 * 0     Failed     reason:1 message:bytes
 * 1     Done
 * 2     Opened     server:8 serial:8 version:8 root window:8
 * 3     Page       [tag size:8 extent:8 offset:8] last:1
 * 4     Granted    descriptor:bytes
 * 5     Placed     [extent:8 offset:8]
 * 6     Described  capacityBytes:8
 * </pre>
 *
 * <p>Any request may be answered by {@code Failed}. A mode is a position in {@code Request.Mode},
 * and a reason is a position in {@code Reply.REASONS}. Both count from 0.
 *
 * <h2>Commit</h2>
 *
 * <ul>
 *   <li>{@code Free} names the blocks to free, and {@code Allocate} reserves the new ones. The
 *       client writes the new blocks in place, where no directory lists them yet.
 *   <li>The client writes the changed ranges to a log. Each entry is {@code tag blockSize:8
 *       offset:8 length:8 data}. A log of up to 32 KiB goes to the connection's own extent, which
 *       {@code Opened} names as {@code window}. For a longer log, {@code Stage} reserves memory.
 *   <li>On {@code Commit}, the server checks the whole log. It then applies the log, the frees, the
 *       new blocks and the root in one step. For a log in the window, the client sends {@code
 *       Commit} without waiting for its write, and the server verifies the log's CRC-32C.
 * </ul>
 *
 * <p>If the connection ends before {@code Commit} arrives, the server undoes the reservations.
 *
 * <h2>Recovery</h2>
 *
 * <p>When {@code Open} takes a space over, the server aborts the old holder's endpoint and waits
 * until it is drained. It then revokes that holder's keys and undoes what it had staged. Only then
 * does it answer {@code Opened}, so no late write can land. The new client lists the directory with
 * {@code ListPage} until a page says that it is the last. It asks for each extent's descriptor with
 * {@code Key}, and reads the blocks.
 */
@NullMarked
package dev.twinwire.memory.wire;

import org.jspecify.annotations.NullMarked;
