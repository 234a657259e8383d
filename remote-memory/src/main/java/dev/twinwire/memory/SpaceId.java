package dev.twinwire.memory;

import dev.twinwire.memory.wire.Protocol;

/**
 * Names one life of a space. A space that is made again under the same name, on the same or a
 * restarted server, has another id. It is plain data, to be kept wherever survives the program.
 *
 * @param name the name that it was created with
 * @param server the server process that holds it; never 0
 * @param serial its number on that server; never 0
 */
public record SpaceId(String name, long server, long serial) {
  /** Checks the components. */
  public SpaceId {
    Protocol.checkName("space name", name);
    if (server == 0 || serial == 0) {
      throw new IllegalArgumentException("not an id that Space.id() returned: a number in it is 0");
    }
  }
}
